package status

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// read returns a file of /proc, of which a simulated node has only a few.
func read(view host.View, path host.Path) (string, error) {
	data, err := host.ReadFile(view, path)
	if errors.Is(err, fs.ErrNotExist) && view.RunMode().IsOffline() {
		return "", fmt.Errorf("a simulated node has no %s, so %w", path, host.ErrDeferred)
	}
	return string(data), err
}

// fileCall answers with what one such file says.
type fileCall struct {
	path  host.Path
	parse func(text string) value.Value
}

func fromFile(name, doc string, path host.Path, parse func(string) value.Value) modules.Definition {
	return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &fileCall{path, parse} }}
}

func (c fileCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	text, err := read(h, c.path)
	if err != nil {
		return nil, err
	}
	return c.parse(text), nil
}

// rows returns the words of the lines that have enough of them.
func rows(text string, least int) (all [][]string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= least {
			all = append(all, words)
		}
	}
	return all
}

// number leaves alone a word that is none.
func number(word string) value.Value {
	if whole, err := strconv.ParseInt(word, 10, 64); err == nil {
		return value.Int(whole)
	}
	if strings.Trim(word, "0123456789.") == "" {
		if fraction, err := strconv.ParseFloat(word, 64); err == nil {
			return value.Float(fraction)
		}
	}
	return value.Str(word)
}

func numbers(words []string) *value.List {
	list := value.NewList()
	for _, word := range words {
		list.Append(number(word))
	}
	return list
}

// labelled gives each figure its heading, as far as both go.
func labelled(headings string, figures []string) *value.Dict {
	dict := value.NewDict()
	for i, heading := range strings.Fields(headings) {
		if i < len(figures) {
			dict.With(heading, number(figures[i]))
		}
	}
	return dict
}

// counters reads lines of a name and a whole number.
func counters(text string) map[string]int64 {
	found := map[string]int64{}
	for _, words := range rows(text, 2) {
		found[strings.TrimSuffix(words[0], ":")] = whole(words[1])
	}
	return found
}

// whole is 0 for a word that is no number.
func whole(word string) int64 {
	parsed, _ := strconv.ParseInt(word, 10, 64)
	return parsed
}

func trimmed(text string) value.Value { return value.Str(strings.TrimSpace(text)) }

func loadAverage(text string) value.Value {
	return labelled("1-min 5-min 15-min", strings.Fields(text))
}

func cpuInfo(text string) value.Value {
	info := value.NewDict()
	for line := range strings.Lines(text) {
		key, rest, found := strings.Cut(line, ":")
		key = strings.TrimSpace(key)
		if key == "flags" {
			info.With(key, value.Strings(strings.Fields(rest)))
		} else if found {
			info.With(key, trimmed(rest))
		}
	}
	return info
}

func cpuCount(text string) value.Value {
	return value.Int(strings.Count("\n"+text, "\nprocessor"))
}

func cpuStats(text string) value.Value {
	stats := value.NewDict()
	for _, words := range rows(text, 2) {
		figure := number(words[1])
		switch words[0] {
		case "cpu":
			figure = labelled("user nice system idle iowait irq softirq steal", words[1:])
		case "intr":
			figure = value.NewDict().With("total", figure).With("irqs", numbers(words[2:]))
		case "softirq":
			figure = value.NewDict().With("total", figure).With("softirqs", numbers(words[2:]))
		}
		stats.With(words[0], figure)
	}
	return stats
}

func diskStats(text string) value.Value {
	const headings = `major minor device reads_issued reads_merged sectors_read ms_spent_reading writes_completed
		writes_merged sectors_written ms_spent_writing io_in_progress ms_spent_in_io weighted_ms_spent_in_io`
	devices := value.NewDict()
	for _, words := range rows(text, 3) {
		devices.With(words[2], labelled(headings, words))
	}
	return devices
}

func netDevices(text string) value.Value {
	const headings = `rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed rx_multicast
		tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed`
	devices := value.NewDict()
	for line := range strings.Lines(text) {
		if name, figures, found := strings.Cut(strings.TrimSpace(line), ":"); found {
			devices.With(name, labelled(headings, strings.Fields(figures)).With("iface", value.Str(name)))
		}
	}
	return devices
}

func vmStats(text string) value.Value {
	stats := value.NewDict()
	for _, words := range rows(text, 2) {
		stats.With(words[0], number(words[1]))
	}
	return stats
}
