package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/afero"
	"github.com/spf13/pflag"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// reclass's exit statuses: optparse's, and EX_DATAERR.
const (
	reclassUsageStatus = 2
	reclassFaultStatus = 65
)

const reclassUsage = "reclass [options] ( --inventory | --nodeinfo NODENAME )"

// reclassCommand is one run of reclass's command line.
type reclassCommand struct {
	settings                 reclass.Settings
	output, node             string
	pretty                   bool
	inventory, help, version bool
}

// runReclass is the reclass command.
func runReclass(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	command := reclassCommand{settings: reclass.DefaultSettings(), output: "yaml", pretty: true}
	configErr := command.readConfig()
	flags := command.flags()
	err := flags.Parse(arguments)
	switch {
	case err == nil && command.help:
		example := examples("gosalt reclass -b site --nodeinfo web1", "gosalt reclass -b site --inventory -o json")
		printDropInHelp(stdout, reclassUsage, example, flags)
		return 0
	case err == nil && command.version:
		fmt.Fprintln(stdout, "1.7.0")
		return 0
	case err == nil:
		err = command.checkUsage(flags)
	}
	if err != nil {
		fmt.Fprintf(stderr, "Usage: %s\n\nreclass: error: %v\n", reclassUsage, err)
		return reclassUsageStatus
	}
	err = configErr
	if err == nil {
		err = command.run(ctx, stdout, stderr)
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
		return reclassFaultStatus
	}
	return 0
}

// readConfig applies the first reclass-config.yml of the places where reclass looks.
func (c *reclassCommand) readConfig() error {
	home, _ := os.UserHomeDir()
	for _, folder := range []string{".", home, c.settings.InventoryBaseURI, filepath.Dir(os.Args[0])} {
		path := filepath.Join(folder, "reclass-config.yml")
		source, err := diag.ReadSource(afero.NewOsFs(), path, path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && !isVisible(path) {
			continue
		} else if err != nil {
			return err
		}
		options, err := reclass.ReadMapping(source)
		if err != nil {
			return err
		}
		if output := options.Field("output"); output != nil {
			c.output = value.Text(output)
		}
		if pretty := options.Field("pretty_print"); pretty != nil {
			c.pretty = value.Truth(pretty)
		}
		return c.settings.Apply(options)
	}
	return nil
}

// isVisible tells a file that cannot be read from a folder that cannot be entered, such as another user's home.
func isVisible(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *reclassCommand) flags() *pflag.FlagSet {
	s := &c.settings
	flags := pflag.NewFlagSet("reclass", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.BoolVarP(&c.inventory, "inventory", "i", false, "print every node")
	flags.StringVarP(&c.node, "nodeinfo", "n", "", "print the node of this `name`")
	flags.StringVarP(&s.StorageType, "storage-type", "s", s.StorageType, "the `type` of storage")
	flags.StringVarP(&s.InventoryBaseURI, "inventory-base-uri", "b", s.InventoryBaseURI, "the `directory` that holds nodes and classes")
	flags.StringVarP(&s.NodesURI, "nodes-uri", "u", s.NodesURI, "the `directory` of nodes")
	flags.StringVarP(&s.ClassesURI, "classes-uri", "c", s.ClassesURI, "the `directory` of classes")
	flags.FuncP("ignore-class-notfound", "z", "skip missing classes, given any `word`", func(word string) error {
		s.IgnoreClassNotFound = word != ""
		return nil
	})
	flags.FuncP("ignore-class-notfound-regexp", "x", "skip only those that start with this `regexp`", func(source string) error {
		s.IgnoreClassNotFoundRegexp = []string{source}
		return nil
	})
	flags.BoolVarP(&s.ComposeNodeName, "compose-node-name", "a", s.ComposeNodeName, "make subdirectories part of a node's name")
	flags.StringVarP(&c.output, "output", "o", c.output, "the `format`: yaml or json")
	flags.BoolVarP(&c.pretty, "pretty-print", "y", c.pretty, "put each value on its own line")
	flags.BoolP("no-refs", "r", true, "write no YAML aliases, which gosalt never does")
	flags.BoolFuncP("single-error", "1", "report only the first error", func(string) error { s.GroupErrors = false; return nil })
	flags.BoolFuncP("multiple-errors", "0", "report every error", func(string) error { s.GroupErrors = true; return nil })
	flags.BoolVarP(&c.help, "help", "h", false, "print this help")
	flags.BoolVar(&c.version, "version", false, "print the version of reclass that gosalt follows")
	allowAbbreviations(flags)
	return flags
}

// allowAbbreviations lets any unique prefix stand for a long option, as Python's optparse does.
func allowAbbreviations(flags *pflag.FlagSet) {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, given string) pflag.NormalizedName {
		var matches []string
		for _, name := range names {
			if strings.HasPrefix(name, given) {
				matches = append(matches, name)
			}
		}
		if len(matches) == 1 {
			given = matches[0]
		}
		return pflag.NormalizedName(given)
	})
}

func (c *reclassCommand) checkUsage(flags *pflag.FlagSet) error {
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case c.inventory == (c.node != ""):
		return errors.New("give exactly one of --inventory and --nodeinfo NODENAME")
	case c.output != "yaml" && c.output != "json":
		return fmt.Errorf("the output format %q is neither yaml nor json", c.output)
	}
	return nil
}

func (c *reclassCommand) run(ctx context.Context, stdout, stderr io.Writer) error {
	inventory, err := reclass.Open(afero.NewOsFs(), c.settings)
	if err != nil {
		return err
	}
	printer := reclass.Printer{JSON: c.output == "json", Pretty: c.pretty, Time: time.Now()}
	if !c.inventory {
		node, err := inventory.Node(c.node, reclass.NodeOptions{})
		if err != nil {
			return err
		}
		printReclassWarnings(stderr, node.Warnings())
		return printer.Node(stdout, node)
	}
	defer runtime.KeepAlive(prepareInventoryHeap(len(inventory.Names())))
	nodes, err := printer.Resolve(ctx, inventory)
	if err != nil {
		return err
	}
	var warnings reclass.FaultSet
	for _, node := range nodes {
		warnings.Add(node.Name, node.Warnings())
	}
	printReclassWarnings(stderr, warnings.Err())
	return printer.Inventory(stdout, nodes)
}

func printReclassWarnings(stderr io.Writer, warnings error) {
	for _, warning := range diag.Split(warnings) {
		fmt.Fprintln(stderr, &diag.Error{Pos: warning.Pos, Cause: fmt.Errorf("warning: %w", warning.Cause), Notes: warning.Notes})
	}
}
