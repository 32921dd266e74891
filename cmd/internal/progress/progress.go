// Package progress draws the progress bars of the commands.
package progress

import (
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// Bar is a progress bar on standard error. It is nil, and does nothing, unless that is a terminal.
type Bar struct {
	container *mpb.Progress
	bar       *mpb.Bar
	label     atomic.Pointer[string]
}

// New shows a bar.
func New() *Bar {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	b := &Bar{container: mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(30))}
	b.label.Store(new(""))
	b.bar = b.container.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *b.label.Load() })))
	return b
}

// Set moves it.
func (b *Bar) Set(done, total int64, label string) {
	if b != nil {
		b.label.Store(&label)
		b.bar.SetTotal(total, false)
		b.bar.SetCurrent(done)
	}
}

// Remove takes the bar off the screen.
func (b *Bar) Remove() {
	if b != nil {
		b.bar.Abort(true)
		b.container.Wait()
	}
}
