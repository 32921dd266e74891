package scenarios

import (
	"embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/real/yamltree"
	"github.com/howdah/howdah/scenarios/internal/shelf"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/workload"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// format is the version of the scenario format. A file need not state it.
const format = "1"

// source says where a scenario came from, so that an error can name the line.
type source struct {
	file  string
	dir   string         // that the files which it names are looked for in
	lines map[string]int // by place, such as "faults.2.for"
}

// Builtin returns the names of the built-in scenarios.
func Builtin() []string { return shelf.Names(builtin) }

// Text returns the YAML of a built-in scenario or of a file.
func Text(name string) ([]byte, error) { return shelf.Text(builtin, "scenario", name) }

// Load reads a built-in scenario or a file. Check finds what is wrong beyond its form.
func Load(name string) (*Scenario, error) {
	text, err := Text(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// Parse reads a scenario's YAML. The file's name goes into errors, and inputs are looked for beside it.
func Parse(file string, text []byte) (*Scenario, error) {
	s := named(file)
	if err := yamltree.Decode(file, "scenario", text, s.decode); err != nil {
		return nil, err
	}
	return s, nil
}

func named(file string) *Scenario {
	return &Scenario{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), source: source{file, filepath.Dir(file), map[string]int{}}}
}

// Embedded reads a scenario that stands inside another file. It is not for use outside Howdah.
func Embedded(file string, v *yamltree.Value) (*Scenario, error) {
	s := named(file)
	return s, v.Each("a scenario", s.decode)
}

// Inputs returns the files that it names.
func (s *Scenario) Inputs() (files []string) {
	for _, w := range s.Workloads {
		files = append(append(files, w.Params["input"], w.Params[workload.ParamTrace], w.Params["file"]), splitList(w.Params[workload.ParamShip])...)
	}
	return slices.DeleteFunc(append(files, s.Profile), func(name string) bool { return name == "" })
}

func (s *Scenario) decode(key string, v *yamltree.Value) (err error) {
	s.source.lines[key] = v.Line
	switch key {
	case "format":
		if v.Text != format {
			err = fmt.Errorf("this program reads format %s", format)
		}
	case "description":
		if !v.Empty() {
			s.Description, err = v.Scalar()
		}
	case "cluster":
		err = s.decodeFields(key, v, s.Cluster.fields())
	case "failure":
		s.Failure = &Failure{}
		err = s.decodeFields(key, v, s.Failure.fields())
	case "settings":
		s.Settings, err = s.decodeValues(key, v)
	case "hardware":
		for i, item := range v.List() {
			kind, err := s.decodeValues(fmt.Sprint("hardware.", i), item)
			if s.Hardware = append(s.Hardware, kind); err != nil {
				return err
			}
		}
	case "expect":
		s.Expect, err = s.decodeValues(key, v)
	case "workload", "workloads":
		for _, item := range v.List() {
			if err := s.decodeWorkload(item); err != nil {
				return err
			}
		}
	case "choices":
		for _, item := range v.List() {
			chosen, err := parseChoices(item.Text)
			if s.Choices = append(s.Choices, chosen...); err != nil {
				return item.Errorf("choices: %v", err)
			}
		}
	case "faults":
		for _, item := range v.List() {
			if err := s.decodeFault(item); err != nil {
				return err
			}
		}
	default:
		if fields := s.fields(); slices.Contains(fieldNames(fields), key) {
			return decodeField(fields, key, v)
		}
		err = setField(s.fields(), key, "", "cluster", "hardware", "settings", "workload", "faults", "expect")
	}
	return err
}

func decodeField(fields []field, key string, v *yamltree.Value) error {
	text, err := v.Scalar()
	if err != nil && slices.Contains(fieldNames(fields), key) {
		return err
	}
	return setField(fields, key, text)
}

func (s *Scenario) decodeFields(place string, v *yamltree.Value, fields []field) error {
	return v.Each(place, func(key string, item *yamltree.Value) error {
		s.source.lines[place+"."+key] = item.Line
		return decodeField(fields, key, item)
	})
}

func (s *Scenario) decodeValues(place string, v *yamltree.Value) (param.Values, error) {
	values := param.Values{}
	return values, v.Each(place, func(key string, item *yamltree.Value) (err error) {
		s.source.lines[place+"."+key] = item.Line
		values[key], err = item.Scalar()
		return err
	})
}

func (s *Scenario) decodeWorkload(v *yamltree.Value) error {
	if v.Text != "" {
		v = &yamltree.Value{Line: v.Line, Keys: []string{yamltree.Normalize(v.Text)}, Items: []*yamltree.Value{{Line: v.Line}}}
	}
	return v.Each("a workload", func(kind string, body *yamltree.Value) error {
		place, w := fmt.Sprintf("workload.%d", len(s.Workloads)), Workload{Kind: kind, Params: param.Values{}}
		s.source.lines[place] = body.Line
		err := body.Each(kind, func(key string, item *yamltree.Value) (err error) {
			if s.source.lines[place+"."+key] = item.Line; key != "ops" {
				w.Params[key], err = item.Scalar()
				return err
			}
			for i, op := range item.List() {
				s.source.lines[fmt.Sprintf("%s.ops.%d", place, i)] = op.Line
			}
			w.Ops, err = item.Texts()
			return err
		})
		for name, text := range w.Params {
			w.Params[name] = anchor(name, text, s.source.dir)
		}
		s.Workloads = append(s.Workloads, w)
		return err
	})
}

// anchor makes the paths in a workload's parameter good from any directory, as they must be in a saved failure.
func anchor(name, text, dir string) string {
	paths := []string{text}
	if name == workload.ParamShip {
		paths = splitList(text)
	} else if !slices.Contains([]string{"input", "file", "profile", workload.ParamTrace}, name) || text == "" {
		return text
	}
	for i, path := range paths {
		if full, err := filepath.Abs(filepath.Join(dir, path)); err == nil && !filepath.IsAbs(path) {
			paths[i] = full
		}
	}
	return strings.Join(paths, ", ")
}

func (s *Scenario) decodeFault(v *yamltree.Value) error {
	place, f := fmt.Sprintf("faults.%d", len(s.Faults)), Fault{}
	s.source.lines[place] = v.Line
	fields := f.fields()
	if err := v.Each("a fault", func(key string, item *yamltree.Value) (err error) {
		s.source.lines[place+"."+key] = item.Line
		switch {
		case slices.Contains(fieldNames(fields), key):
			return decodeField(fields, key, item)
		case f.Kind != "":
			return fmt.Errorf("a fault has one kind, and this has %s too; its other fields are: %s", f.Kind, strings.Join(fieldNames(fields), ", "))
		case len(item.Keys) > 0:
			f.Params, err = s.decodeValues(place, item)
		default:
			f.Params = param.Values{}
			f.Params[paramNode], err = item.Scalar()
		}
		f.Kind = key
		return err
	}); err != nil {
		return err
	}
	if f.Kind == "" {
		return v.Errorf("the fault does not say what goes wrong, as in \"crash: any-worker\"")
	}
	if !slices.ContainsFunc(v.Keys, func(key string) bool { return key == "at" || key == "every" || key == "mtbf" || key == "when" }) {
		return v.Errorf("the fault needs at, every, mtbf or when")
	}
	s.Faults = append(s.Faults, f)
	return nil
}
