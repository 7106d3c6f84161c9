package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/flosch/pongo2/v6"

	"gosalt/internal/jinja/expr"
)

// The limits of one rendering by stock pongo2, whose loops are slower than Jinja's.
const (
	maxStockSteps = 200_000
	maxStockDepth = 300
	// maxStockBytes bounds all that is printed, added or filtered.
	maxStockBytes = 256 << 20
)

// ownPrefix starts the names that metered writes into a template.
const ownPrefix = "gosalt_"

// stockMeter counts loop passes, macro calls and text. pongo2 has no hook for any of them, so metered
// writes calls of the meter into the template.
type stockMeter struct {
	ctx                 context.Context
	steps, depth, bytes int
	// err is kept because each macro on the way out wraps it again.
	err error
}

func (m *stockMeter) functions() pongo2.Context {
	return pongo2.Context{ownPrefix + "meter": m, ownPrefix + "step": m.step, ownPrefix + "end": m.end}
}

// step starts the body of a loop or, one level deeper, of a macro.
func (m *stockMeter) step(deeper int) (string, error) {
	m.steps++
	m.depth += deeper
	switch {
	case m.steps > maxStockSteps:
		m.err = fmt.Errorf("the template takes more than the limit of %d loop passes and calls", maxStockSteps)
	case m.depth > maxStockDepth:
		m.err = fmt.Errorf("macros call each other deeper than the limit of %d", maxStockDepth)
	default:
		m.err = m.ctx.Err()
	}
	return "", m.err
}

// end follows a body with size bytes of text, which a macro or a filter tag may be collecting in memory.
func (m *stockMeter) end(deeper, size int) (string, error) {
	m.depth -= deeper
	return "", m.spend(size)
}

func (m *stockMeter) spend(size int) error {
	m.bytes += size
	switch {
	case size > expr.MaxText:
		m.err = expr.ErrTooLong
	case m.bytes > maxStockBytes:
		m.err = fmt.Errorf("the template handles more than the limit of %d MiB of text", maxStockBytes>>20)
	}
	return m.err
}

// spendFilter hands its input on, and counts it. Its parameter is the meter.
func spendFilter(input, meter *pongo2.Value) (*pongo2.Value, *pongo2.Error) {
	if err := meter.Interface().(*stockMeter).spend(stockSize(input)); err != nil {
		return nil, &pongo2.Error{OrigError: err}
	}
	return input, nil
}

func stockSize(v *pongo2.Value) int {
	const perItem = 16
	switch {
	case v.IsString():
		return len(v.String())
	case v.CanSlice():
		return perItem * v.Len()
	}
	return 0
}

// wideningFilters are those whose parameter can make the result any size.
func wideningFilters() []string {
	return []string{"center", "ljust", "rjust", "floatformat", "join", "stringformat"}
}

func isWidening(filter string) bool { return slices.Contains(wideningFilters(), filter) }

// widening returns the most bytes that such a filter adds to its input.
func widening(filter string, input, parameter *pongo2.Value) float64 {
	const widestVerb = 1_000_000 // fmt takes no larger width
	switch filter {
	case "join":
		return float64(input.Len()) * float64(len(parameter.String()))
	case "stringformat":
		return float64(strings.Count(parameter.String(), "%")) * float64(widestVerb+stockSize(input))
	case "floatformat":
		return max(parameter.Float(), -parameter.Float())
	}
	return parameter.Float()
}

// registerFilters adds to pongo2's table, which is global and has no lock.
var registerFilters = sync.OnceValue(func() error {
	err := pongo2.RegisterFilter(ownPrefix+"spend", spendFilter)
	for _, name := range wideningFilters() {
		bounded := func(input, parameter *pongo2.Value) (*pongo2.Value, *pongo2.Error) {
			if widening(name, input, parameter) > expr.MaxText {
				return nil, &pongo2.Error{OrigError: expr.ErrTooLong}
			}
			return pongo2.ApplyFilter(name, input, parameter)
		}
		err = errors.Join(err, pongo2.RegisterFilter(ownPrefix+name, bounded))
	}
	return err
})
