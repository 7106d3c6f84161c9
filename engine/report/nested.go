package report

import (
	"slices"
	"strings"

	"gosalt/internal/value"
)

// nestedPrinter lays data out as Salt's default outputter does.
type nestedPrinter struct {
	Palette
	lines []string
}

func (o Outputter) nested(data value.Value, indent int) string {
	printer := nestedPrinter{Palette: o.Palette}
	printer.print(data, indent, "")
	return strings.Join(printer.lines, "\n")
}

func (p *nestedPrinter) line(indent int, shade saltShade, text string) {
	p.lines = append(p.lines, strings.Repeat(" ", indent)+p.paintAsSalt(shade, Printable(text)))
}

func (p *nestedPrinter) print(data value.Value, indent int, prefix string) {
	if indent > 4*value.MaxDepth {
		return
	}
	switch data := data.(type) {
	case value.Str:
		for _, line := range lines(strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")) {
			p.line(indent, saltGreen, prefix+line)
			prefix = strings.Repeat(" ", len(prefix))
		}
	case value.Bytes:
		p.print(value.Str(data), indent, prefix)
	case *value.List, *value.Tuple:
		items, _ := value.Items(data)
		p.printItems(items, indent)
	case *value.Dict:
		p.printMapping(data, indent, prefix)
	default:
		p.line(indent, saltLightYellow, prefix+value.Text(data))
	}
}

func (p *nestedPrinter) printItems(items []value.Value, indent int) {
	for _, item := range items {
		switch item.(type) {
		case *value.Dict, *value.List, *value.Tuple:
			p.line(indent, saltGreen, "|_")
			p.print(item, indent+2, "")
		default:
			p.print(item, indent, "- ")
		}
	}
}

func (p *nestedPrinter) printMapping(data *value.Dict, indent int, prefix string) {
	if indent > 0 {
		p.line(indent, saltCyan, "----------")
	}
	entries := slices.Clone(data.Entries())
	if !data.Ordered {
		slices.SortStableFunc(entries, func(a, b value.Entry) int {
			if order, err := value.Compare(a.Key, b.Key); err == nil {
				return order
			}
			return strings.Compare(value.Text(a.Key), value.Text(b.Key))
		})
	}
	for _, entry := range entries {
		p.line(indent, saltCyan, prefix+value.Text(entry.Key))
		p.lines[len(p.lines)-1] += ":"
		p.print(entry.Value, indent+4, "")
	}
}
