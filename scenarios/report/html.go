package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/scenarios"
)

//go:embed page.html
var pageTemplate string

// The drawing's measures, in its own units, and how much of a large run it shows.
const (
	plotLeft, plotWidth = 150.0, 1030.0
	laneHeight          = 26
	chartHeight         = 130.0
	maxLanes            = 200
	maxLogLines         = 20_000
	maxRacks            = 8
)

type page struct {
	*scenarios.Result
	Summary, YAML    string
	Rows             []metric
	Lanes            []lane
	HiddenLanes      int
	Height           int
	Ticks            []mark
	CalmX, EndX      float64
	Series           []series
	Top              int
	Story            []mark
	HistoryPages     []string
	Lines            []logRow
	HiddenLines      int
	Left, Right, Low float64
}

type lane struct {
	scenarios.NodeInfo
	Y     int
	Boxes []box
}

type box struct {
	Class, Label, Title string
	X, Width, Y, Height float64
}

type mark struct {
	X           float64
	Label, Text string
}

type series struct {
	Name, Class, Points string
}

type logRow struct{ Time, Level, Daemon, Text string }

// HTML writes a run as one page that needs nothing else.
func HTML(w io.Writer, r *scenarios.Result, log *Log) error {
	t := r.Timeline
	p := &page{Result: r, Summary: Verdict(r), YAML: string(r.Explicit.YAML()), Rows: metrics(r), Left: plotLeft, Right: plotLeft + plotWidth, Low: chartHeight}
	p.CalmX, p.EndX = p.x(t.Calm), p.x(t.End)
	p.drawLanes(log)
	p.drawTicks()
	p.drawReplicas()
	for _, moment := range t.Story {
		p.Story = append(p.Story, mark{Label: Clock(moment.At), Text: moment.Text})
	}
	for _, history := range t.Histories {
		var b strings.Builder
		if err := history.Visualize(&b); err != nil {
			return err
		}
		p.HistoryPages = append(p.HistoryPages, b.String())
	}
	p.HiddenLines = max(len(log.Lines)-maxLogLines, 0)
	for _, line := range log.Lines[p.HiddenLines:] {
		p.Lines = append(p.Lines, logRow{Clock(line.Time - t.Origin), line.Level.String(), line.Daemon, line.Text()})
	}
	parsed, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, p)
}

func (p *page) x(at time.Duration) float64 {
	return float64(int(10*(plotLeft+plotWidth*float64(max(at, 0))/float64(max(p.Timeline.End, 1))))) / 10
}

func (p *page) drawLanes(log *Log) {
	boxes, labelled := map[string][]box{}, map[string]float64{} // where each lane's last label ends
	add := func(s scenarios.Span, class, label string, y, height float64) {
		b := box{Class: class, X: p.x(s.From), Y: y, Height: height, Title: fmt.Sprintf("%s, %s to %s", label, Clock(s.From), Clock(s.To))}
		if b.Width = max(p.x(s.To)-b.X, 2); class == "fault" && b.X >= labelled[s.Node] {
			b.Label, labelled[s.Node] = label, b.X+6*float64(len(label))+6
		}
		boxes[s.Node] = append(boxes[s.Node], b)
	}
	for _, s := range p.Timeline.Faults {
		add(s, "fault", s.What, 1, laneHeight-2)
	}
	for _, s := range p.Timeline.Leaders {
		y := 15.0
		if s.What != "namenode" {
			y = 20
		}
		add(s, s.What, "leads the "+s.What+"s", y, 4)
	}
	ends := map[string][]time.Duration{} // when each of a lane's rows of attempts is free
	for _, a := range log.attempts(p.Timeline) {
		row := slices.IndexFunc(ends[a.Node], func(end time.Duration) bool { return end <= a.From })
		if row < 0 {
			row, ends[a.Node] = len(ends[a.Node]), append(ends[a.Node], 0)
		}
		ends[a.Node][row] = a.To
		add(a.Span, a.End, a.What+" "+a.End, 21-4*float64(row%5), 3)
	}
	for _, node := range p.Timeline.Nodes {
		if len(p.Lanes) == maxLanes || len(p.Timeline.Nodes) > maxLanes && len(boxes[node.Name]) == 0 {
			p.HiddenLanes++
			continue
		}
		p.Lanes = append(p.Lanes, lane{node, len(p.Lanes) * laneHeight, boxes[node.Name]})
	}
	p.Height = len(p.Lanes) * laneHeight
}

func (p *page) drawTicks() {
	step := time.Millisecond
	for _, next := range []time.Duration{
		10 * time.Millisecond, 100 * time.Millisecond, time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
		time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour, 30 * 24 * time.Hour,
	} {
		if p.Timeline.End/step > 12 {
			step = next
		}
	}
	for at := time.Duration(0); at <= p.Timeline.End; at += step {
		p.Ticks = append(p.Ticks, mark{X: p.x(at), Label: strings.TrimSuffix(Clock(at), ".000")})
	}
}

func (p *page) drawReplicas() {
	var racks []string
	for _, node := range p.Timeline.Nodes {
		if strings.HasPrefix(node.Name, "worker") && !slices.Contains(racks, node.Rack) && len(racks) < maxRacks {
			racks = append(racks, node.Rack)
		}
	}
	p.Top = 1
	for _, sample := range p.Timeline.Replicas {
		for _, rack := range racks {
			p.Top = max(p.Top, sample.ByRack[rack], sample.Unavailable)
		}
	}
	for i, rack := range racks {
		p.Series = append(p.Series, series{rack, fmt.Sprint("rack", i), p.steps(func(c scenarios.ReplicaCount) int { return c.ByRack[rack] })})
	}
	p.Series = append(p.Series, series{"unavailable blocks", "unavailable", p.steps(func(c scenarios.ReplicaCount) int { return c.Unavailable })})
}

// steps returns the points of a line that holds each value until the next.
func (p *page) steps(value func(scenarios.ReplicaCount) int) string {
	var b strings.Builder
	y := chartHeight
	for _, sample := range p.Timeline.Replicas {
		next := chartHeight - (chartHeight-5)*float64(value(sample))/float64(p.Top)
		fmt.Fprintf(&b, "%.1f,%.1f %.1f,%.1f ", p.x(sample.At), y, p.x(sample.At), next)
		y = next
	}
	fmt.Fprintf(&b, "%.1f,%.1f", p.EndX, y)
	return b.String()
}
