// Package progress draws the progress bars of the commands.
package progress

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/howdah/howdah/core/mapreduce"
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

// Job moves it to where a job is.
func (b *Bar) Job(s mapreduce.Status) {
	b.Set(int64(s.MapPercent+s.ReducePercent), int64(100+100*min(s.Reduces, 1)),
		fmt.Sprintf("%s  maps %d/%d  reduces %d/%d", s.Name, s.MapsDone, s.Maps, s.ReducesDone, s.Reduces))
}

// Remove takes the bar off the screen.
func (b *Bar) Remove() {
	if b != nil {
		b.bar.Abort(true)
		b.container.Wait()
	}
}
