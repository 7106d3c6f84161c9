package heat

import (
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Limits on one stack. Heat's own defaults are 5 levels and 1,000 resources.
const (
	maxNesting   = 20
	maxMembers   = 10_000
	maxResources = 50_000
	maxItems     = 100_000
	maxChain     = 1_000
	maxValues    = 1_000_000
	maxText      = 8 << 20
	maxAllText   = 96 << 20
	maxFindings  = 2_000
)

// errLongText ends a function before it builds its result.
type errLongText struct{}

func (errLongText) Error() string {
	return fmt.Sprintf("the text would be longer than the limit of %d MiB", maxText>>20)
}

// errManyItems ends a function before it builds its result.
type errManyItems struct{}

func (errManyItems) Error() string {
	return fmt.Sprintf("the list would have more than the limit of %d items", maxItems)
}

// budget counts what a stack has used. Once it is exhausted, evaluation unwinds without a further report.
type budget struct {
	resources, values, text, chain int
	exhausted                      bool
}

func (r reporter) exceed(pos diag.Pos, format string, operands ...any) {
	r.dormant = false
	r.reportf(limitExceeded, pos, format, operands...)
	r.exhausted = true
}

// spend reports whether the stack may have that many more values and bytes.
func (r reporter) spend(pos diag.Pos, values, text int) bool {
	r.values, r.text = r.values+values, r.text+text
	switch {
	case r.exhausted:
	case r.values > maxValues:
		r.exceed(pos, "the stack expands to more than the limit of %d values", maxValues)
	case r.text > maxAllText:
		r.exceed(pos, "the stack expands to more than the limit of %d MiB of text", maxAllText>>20)
	}
	return !r.exhausted
}

// search spends for going through a text some number of times, which is far cheaper than making one.
func (r reporter) search(pos diag.Pos, text value.Value, times int) bool {
	const bytesPerValue = 8 << 10
	if !isText(text) {
		return r.spend(pos, 1, 0)
	}
	return r.spend(pos, 1+times*len(value.Text(text))/bytesPerValue, 0)
}

// charge spends the full size of v, so that values which repeat each other cannot grow unseen.
func (r reporter) charge(pos diag.Pos, v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		for key, item := range v.All() {
			if !r.charge(pos, key) || !r.charge(pos, item) {
				return false
			}
		}
	case *value.List:
		for _, item := range v.Items {
			if !r.charge(pos, item) {
				return false
			}
		}
	case value.Str, *opaque:
		return r.spend(pos, 1, len(value.Text(v)))
	}
	return r.spend(pos, 1, 0)
}

// follow runs next, which a reference leads to, unless too many references are open already.
func (r reporter) follow(pos diag.Pos, next func()) {
	r.chain++
	if r.chain > maxChain {
		r.exceed(pos, "references lead on for more than the limit of %d steps", maxChain)
	} else {
		next()
	}
	r.chain--
}
