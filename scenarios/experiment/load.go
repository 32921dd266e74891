package experiment

import (
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/real/yamltree"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/internal/shelf"
	"github.com/howdah/howdah/scenarios/param"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// format is the version of the experiment format. A file need not state it.
const format = "1"

// defaultSeeds is enough for a confidence interval that says something.
const defaultSeeds = 5

// Builtin returns the names of the built-in experiments.
func Builtin() []string { return shelf.Names(builtin) }

// Text returns the YAML of a built-in experiment or of a file.
func Text(name string) ([]byte, error) { return shelf.Text(builtin, "experiment", name, RaceName) }

// loader reads one file.
type loader struct {
	*Experiment
	file         string
	set, figures *yamltree.Value
}

// Load reads a built-in experiment or a file. The files that it names are looked for beside it.
func Load(name string, x scenarios.Extensions) (*Experiment, error) {
	text, err := Text(name)
	if err != nil {
		return nil, err
	}
	l := &loader{file: name, Experiment: &Experiment{Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), FirstSeed: 1, LastSeed: defaultSeeds}}
	if err := yamltree.Decode(name, "experiment", text, l.decode); err != nil {
		return nil, err
	} else if l.Scenario == nil {
		return nil, fmt.Errorf("%s: an experiment needs a scenario: a name, a file, or the scenario itself", name)
	}
	if l.set != nil {
		err = l.set.Each("set", func(key string, item *yamltree.Value) error {
			pair, err := l.pair(key, item)
			if err == nil {
				err = l.Scenario.Set(pair.Key+"="+pair.Value, x)
			}
			return err
		})
	}
	if err == nil && l.figures != nil {
		err = l.decodeFigures()
	}
	if err != nil {
		return nil, yamltree.Place(name, nil, err)
	}
	return l.Experiment, nil
}

func (l *loader) beside(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(l.file), name)
}

func (l *loader) pair(key string, item *yamltree.Value) (Pair, error) {
	text, err := item.Scalar()
	return Pair{key, scenarios.Anchored(key, text, filepath.Dir(l.file))}, err
}

func (l *loader) decode(key string, v *yamltree.Value) (err error) {
	switch key {
	case "format":
		if v.Text != format {
			err = fmt.Errorf("this program reads format %s", format)
		}
	case "name":
		l.Name, err = v.Scalar()
	case "description":
		l.Description = v.Text
	case "program":
		l.Program = v.Text
	case "scenario":
		switch {
		case v.Text == "":
			l.Scenario, err = scenarios.Embedded(l.file, v)
		case slices.Contains(scenarios.Builtin(), v.Text):
			l.Scenario, err = scenarios.Load(v.Text)
		default:
			l.Scenario, err = scenarios.Load(l.beside(v.Text))
		}
	case "set":
		l.set = v
	case "published":
		l.figures = v
	case "cases":
		if v.Text != "" {
			return l.readCases(l.beside(v.Text))
		}
		err = v.Each(key, l.decodeCase)
	case "grid":
		err = v.Each(key, l.decodeFactor)
	case "seeds":
		err = l.SetSeeds(v.Text)
	case "plots":
		l.Plots, err = list(v)
		for i, name := range l.Plots {
			l.Plots[i] = yamltree.Normalize(name)
		}
	case "inputs":
		for _, item := range v.List() {
			sum, name, _ := strings.Cut(item.Text, " ")
			l.Inputs = append(l.Inputs, Pair{name, sum})
		}
	default:
		err = param.Unknown("field", key, []string{"description", "scenario", "set", "cases", "grid", "seeds", "plots", "published"})
	}
	return err
}

// SetSeeds takes a number of them, or a range such as 11..20.
func (e *Experiment) SetSeeds(text string) error {
	first, last, two := strings.Cut(text, "..")
	if !two {
		first, last = "1", first
	}
	var errs [2]error
	e.FirstSeed, errs[0] = strconv.ParseUint(strings.TrimSpace(first), 10, 63)
	e.LastSeed, errs[1] = strconv.ParseUint(strings.TrimSpace(last), 10, 63)
	if errors.Join(errs[:]...) != nil || e.LastSeed < e.FirstSeed {
		return fmt.Errorf("%q is not a number of seeds, or a range such as 11..20", text)
	}
	return nil
}

// list takes "a, b" for [a, b].
func list(v *yamltree.Value) (items []string, err error) {
	if v.Text == "" {
		return v.Texts()
	}
	for _, item := range strings.FieldsFunc(v.Text, func(r rune) bool { return r == ',' || r == ';' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items, nil
}

func (l *loader) decodeFactor(key string, v *yamltree.Value) error {
	levels, err := list(v)
	if err == nil && len(levels) == 0 {
		err = errors.New("it has no values")
	}
	for i, level := range levels {
		if levels[i] = scenarios.Anchored(key, level, filepath.Dir(l.file)); slices.Contains(levels[:i], levels[i]) {
			return fmt.Errorf("%s is given twice", level)
		}
	}
	l.Grid = append(l.Grid, Factor{key, levels})
	return err
}

func (l *loader) decodeCase(name string, v *yamltree.Value) error {
	c := Case{Name: name}
	err := v.Each("a case", func(key string, item *yamltree.Value) error {
		if key == "faults" {
			s, err := scenarios.Embedded(l.file, &yamltree.Value{Keys: []string{key}, Items: []*yamltree.Value{item}})
			c.Faults = s.Faults
			return err
		}
		pair, err := l.pair(key, item)
		c.Set = append(c.Set, pair)
		return err
	})
	l.Cases = append(l.Cases, c)
	return err
}

func (l *loader) decodeFigures() error {
	factors := l.Factors()
	for _, v := range l.figures.List() {
		var figure Figure
		if err := v.Each("a published figure", func(key string, item *yamltree.Value) error {
			if i := slices.IndexFunc(factors, func(f Factor) bool { return f.Key == key }); i >= 0 {
				k := slices.IndexFunc(factors[i].Levels, func(level string) bool { return yamltree.Normalize(level) == yamltree.Normalize(item.Text) })
				if k < 0 {
					return param.Unknown("value", item.Text, factors[i].Levels)
				}
				figure.At = append(figure.At, Pair{key, factors[i].Levels[k]})
				return nil
			}
			metric, known := scenarios.MetricNamed(key)
			if !known {
				return param.Unknown("factor or metric", key, append(scenarios.MetricNames(), caseFactor))
			}
			_, err := metric.Parse(item.Text)
			figure.Values = append(figure.Values, Pair{key, item.Text})
			return err
		}); err != nil {
			return err
		}
		l.Published = append(l.Published, figure)
	}
	return nil
}
