package cmd

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/strategy"
)

func simCommand(options Options) *cobra.Command {
	return group("sim", "Run the cluster in the deterministic simulator", "  howdah sim run rack-failure --seed 7\n  howdah sim search chaos --for 1m",
		simListCommand(options), simShowCommand(options), simRunCommand(options),
		simSearchCommand(options), simReplayCommand(options), simShrinkCommand(options), simCalibrateCommand())
}

// scenarioFlag adds --set, and returns a function that loads a scenario, changes it and checks it.
func scenarioFlag(c *cobra.Command, options Options) func(name string) (*scenarios.Scenario, error) {
	assignments := c.Flags().StringArray("set", nil, "a setting or a field of the scenario, as key=value")
	return func(name string) (*scenarios.Scenario, error) {
		s, err := scenarios.Load(name)
		if err != nil {
			return nil, err
		}
		for _, assignment := range *assignments {
			if err := s.Set(assignment, options); err != nil {
				return nil, fmt.Errorf("--set: %w", err)
			}
		}
		return s, s.Check(options)
	}
}

// listed is something that a scenario can name.
type listed struct {
	scenarios.Term
	Params []scenarios.Term `json:"params,omitempty"`
}

func withParams(name, help string, params []param.Param) listed {
	item := listed{Term: scenarios.Term{Name: name, Help: help}}
	for _, p := range params {
		if p.Default != "" {
			p.Help += " (" + p.Default + ")"
		}
		item.Params = append(item.Params, scenarios.Term{Name: p.Name, Help: p.Help})
	}
	return item
}

func vocabulary(options Options) (map[string][]listed, error) {
	all := map[string][]listed{}
	for _, name := range scenarios.Builtin() {
		s, err := scenarios.Load(name)
		if err != nil {
			return nil, err
		}
		all["scenarios"] = append(all["scenarios"], withParams(name, s.Description, nil))
	}
	for _, kind := range options.AllWorkloads() {
		all["workloads"] = append(all["workloads"], withParams(kind.Name, kind.Help, kind.Params))
	}
	for _, kind := range options.AllFaults() {
		all["faults"] = append(all["faults"], withParams(kind.Name, kind.Help, kind.Params))
	}
	for section, terms := range map[string][]scenarios.Term{"targets": scenarios.Targets(), "triggers": scenarios.Triggers()} {
		for _, term := range terms {
			all[section] = append(all[section], listed{Term: term})
		}
	}
	for _, kind := range strategy.All(options) {
		all["strategies"] = append(all["strategies"], withParams(kind.Name, kind.Help, nil))
	}
	for _, metric := range scenarios.Metrics() {
		all["metrics"] = append(all["metrics"], withParams(metric.Name, metric.Help, nil))
	}
	all["hardware"] = []listed{withParams("hardware", "A kind of machine, or a list of them", scenarios.HardwareParams())}
	for _, name := range probe.All() {
		all["probes"] = append(all["probes"], withParams(name, "", nil))
	}
	for _, key := range config.Default().Keys() {
		all["settings"] = append(all["settings"], withParams(key.Name, key.Meaning+" ("+key.Default+")", nil))
	}
	return all, nil
}

func simListCommand(options Options) *cobra.Command {
	sections := []string{"scenarios", "workloads", "faults", "targets", "triggers", "strategies", "hardware", "metrics", "probes", "settings"}
	c := &cobra.Command{
		Use: "list [SECTION]", Args: takes(0, 1), ValidArgs: sections, Short: "List the built-in scenarios, and what a scenario can use",
		Long:    "Without a section it lists all but the probes and the settings. The sections are:\n" + strings.Join(sections, ", ") + ".",
		Example: "  howdah sim list\n  howdah sim list probes",
	}
	asJSON := c.Flags().Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		all, err := vocabulary(options)
		shown := sections[:len(sections)-2]
		if err != nil {
			return err
		}
		if len(args) > 0 {
			if shown = args; all[args[0]] == nil {
				return fmt.Errorf("%s: %w", args[0], param.Unknown("section", args[0], sections))
			}
			all = map[string][]listed{args[0]: all[args[0]]}
		}
		if *asJSON {
			return printJSON(c, all)
		}
		table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
		for i, section := range shown {
			fmt.Fprintf(table, "%s%s%s:\n", strings.Repeat("\n", min(i, 1)), strings.ToUpper(section[:1]), section[1:])
			for _, item := range all[section] {
				fmt.Fprintln(table, strings.TrimRight("  "+item.Name+"\t"+item.Help, "\t"))
				for _, p := range item.Params {
					fmt.Fprintf(table, "      %s\t    %s\n", p.Name, p.Help)
				}
			}
		}
		return table.Flush()
	}
	return c
}

func simShowCommand(options Options) *cobra.Command {
	c := &cobra.Command{
		Use: "show SCENARIO", Args: takes(1, 1), Short: "Print a scenario's YAML",
		Example: "  howdah sim show rack-failure > mine.yaml\n  howdah sim show chaos --seed 7",
	}
	load, seed := scenarioFlag(c, options), c.Flags().Uint64("seed", 0, "write out what this seed draws")
	asJSON := c.Flags().Bool("json", false, "print the name and the YAML as JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		if written, err := scenarios.Text(args[0]); err == nil && c.Flags().NFlag() == 0 && slices.Contains(scenarios.Builtin(), args[0]) {
			_, err = c.OutOrStdout().Write(written) // with its comments, and even if it needs a --set to run
			return err
		}
		s, err := load(args[0])
		if err == nil && c.Flags().Changed("seed") {
			s, err = s.Expand(*seed, options)
		}
		if err != nil {
			return err
		}
		text := s.YAML()
		if *asJSON {
			return printJSON(c, map[string]string{"name": s.Name, "yaml": string(text)})
		}
		_, err = c.OutOrStdout().Write(text)
		return err
	}
	return c
}
