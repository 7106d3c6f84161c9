package master

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"gosalt/internal/value"
)

// Batch is how many nodes may be at work at once, as a flag's value or an argument. The zero Batch is all.
type Batch struct {
	number  int
	percent bool
}

// Set reads N or N%.
func (b *Batch) Set(text string) (err error) {
	text, b.percent = strings.CutSuffix(text, "%")
	b.number, err = strconv.Atoi(text)
	if err != nil || b.number < 1 || b.percent && b.number > 100 {
		return errors.New("use a number of nodes, such as 5, or a share of them, such as 25%")
	}
	return nil
}

func (b *Batch) DecodeArg(given value.Value) error { return b.Set(value.Text(given)) }

// Type names the flag's value.
func (*Batch) Type() string { return "N|N%" }

func (b *Batch) String() string {
	switch {
	case b.number == 0:
		return ""
	case b.percent:
		return strconv.Itoa(b.number) + "%"
	}
	return strconv.Itoa(b.number)
}

// IsSet reports whether the batch is anything but all.
func (b *Batch) IsSet() bool { return b.number > 0 }

// Of returns the size of a batch of so many nodes.
func (b *Batch) Of(nodes int) int {
	if b.percent {
		return max(nodes*b.number/100, 1)
	}
	return cmp.Or(b.number, nodes)
}
