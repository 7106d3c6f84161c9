package value

import "fmt"

// MaxValues is the most keys and values that one YAML or JSON text may spell out.
const MaxValues = 1_000_000

// ErrTooMany is the error for a text past MaxValues.
var ErrTooMany = fmt.Errorf("the text holds more than the limit of %d keys and values", MaxValues)
