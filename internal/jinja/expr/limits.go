package expr

import (
	"fmt"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// The limits of one template, and of one rendering with all that it imports.
const (
	// MaxTokens is the most names, literals, operators and tags in a template.
	MaxTokens = 500_000
	// MaxNesting is how deep blocks and expressions may lie in each other. Each link of a chain
	// such as a.b|c + d counts as a level.
	MaxNesting = 500
	// MaxSteps is the most loop passes, macro calls and includes.
	MaxSteps = 1_000_000
	// MaxText is the most bytes in the output, or in a string that an expression builds.
	MaxText = builtin.MaxText

	// bytesPerStep and itemsPerStep make work on large values count as steps too.
	bytesPerStep = 1024
	itemsPerStep = 64
	// maxPrinted is the most values in data that is turned into text. A list that holds another
	// twice, forty times over, is small in memory and endless in print.
	maxPrinted = 2_000_000
)

// ErrTooLong is the error for text past MaxText.
var ErrTooLong = fmt.Errorf("the text is longer than the limit of %d MiB", MaxText>>20)

// Spend counts steps of work. It fails past a limit, or when the context has ended.
func (m *Machine) Spend(steps int) error {
	const stepsPerLook = 256
	before := m.steps
	m.steps += steps
	if m.steps > MaxSteps {
		return fmt.Errorf("the template takes more than the limit of %d loop passes and calls", MaxSteps)
	}
	if m.memory.exceeded {
		return fmt.Errorf("the template holds more than the limit of %d MiB of data", maxHeld>>20)
	}
	if before/stepsPerLook == m.steps/stepsPerLook {
		return nil
	}
	return m.Context.Err()
}

// SpendText counts the building of size bytes.
func (m *Machine) SpendText(size int) error {
	if size > MaxText {
		return ErrTooLong
	}
	m.memory.add(size)
	return m.Spend(size / bytesPerStep)
}

// spendOn counts the building of a result.
func (m *Machine) spendOn(result value.Value) error {
	steps := 0
	switch result := result.(type) {
	case value.Str:
		return m.SpendText(len(result))
	case *value.List:
		steps = result.Len() / itemsPerStep
	case *value.Tuple:
		steps = result.Len() / itemsPerStep
	}
	m.memory.add(roughSize(result))
	return m.Spend(steps)
}

// serialises reports whether a filter walks all of its input, or a function all of its arguments.
func serialises(name string) bool {
	switch name {
	case "string", "join", "pprint", "python", "tojson", "json", "yaml", "xml", "flatten",
		"slsutil.serialize", "data.update", "data.dump", "grains.set", "grains.setval", "grains.setvals":
		return true
	}
	return false
}

// checkPrintable refuses data that would print past the limits.
func checkPrintable(v value.Value) error {
	var size printedSize
	size.add(v, 0)
	if size.values > maxPrinted || size.bytes > MaxText {
		return fmt.Errorf("the data is larger than the limit of %d values or %d MiB, or holds itself", maxPrinted, MaxText>>20)
	}
	return nil
}

type printedSize struct{ values, bytes int }

func (p *printedSize) add(v value.Value, depth int) {
	p.values++
	if depth > value.MaxDepth {
		p.values += maxPrinted
	}
	if p.values > maxPrinted {
		return
	}
	switch v := v.(type) {
	case value.Str:
		p.bytes += len(v)
	case *value.List, *value.Tuple:
		items, _ := value.Items(v)
		for _, item := range items {
			p.add(item, depth+1)
		}
	case *Namespace:
		p.add(v.Attributes, depth+1)
	case *value.Dict:
		for _, entry := range v.Entries() {
			p.add(entry.Key, depth+1)
			p.add(entry.Value, depth+1)
			if undefined, ok := entry.Value.(*Undefined); ok {
				undefined.used()
			}
		}
	}
}
