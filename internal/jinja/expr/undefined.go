package expr

import (
	"iter"

	"gosalt/internal/value"
)

// Undefined stands for a variable, attribute or item that does not exist. A lenient one is empty
// and false. A strict one looks the same to Go code, but printing, testing, comparing or iterating
// it is reported to its Trap, which fails the template: so a filter needs no check of its own for
// one that lies inside a list.
type Undefined struct {
	// Explain builds the error. It runs only when the value is misused.
	Explain func() error
	// Trap is nil for a lenient value.
	Trap *Trap
}

// Trap remembers the first misuse of a strict Undefined.
type Trap struct {
	Err error
}

// IsUndefined reports whether v is an *Undefined.
func IsUndefined(v value.Value) bool {
	_, ok := v.(*Undefined)
	return ok
}

// Strict reports whether any use of the value is an error.
func (u *Undefined) Strict() bool { return u.Trap != nil }

func (u *Undefined) used() {
	if u.Trap != nil && u.Trap.Err == nil {
		u.Trap.Err = u.Explain()
	}
}

func (*Undefined) Type() string { return "Undefined" }

func (*Undefined) Repr() string { return "Undefined" }

func (u *Undefined) Text() string {
	u.used()
	return ""
}

// Len makes the value false.
func (u *Undefined) Len() int {
	u.used()
	return 0
}

func (u *Undefined) Values() iter.Seq[value.Value] {
	u.used()
	return func(func(value.Value) bool) {}
}

func (u *Undefined) Equal(other value.Value) bool {
	u.used()
	return IsUndefined(other)
}
