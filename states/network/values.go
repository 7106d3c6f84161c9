package network

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// The values of options. Each is empty if it was left out or false, which formulas pass for "none".

// Line is text that stays on one line. A list becomes its words.
type Line string

func (l *Line) DecodeArg(given value.Value) error {
	if given == value.Bool(false) {
		return nil
	}
	var items []string
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	*l = Line(strings.TrimSpace(strings.Join(items, " ")))
	if strings.HasSuffix(string(*l), `\`) {
		return errors.New("it cannot end in a backslash, which would join the next line to it")
	}
	return sysconf.OneLine("it", string(*l))
}

type Number string

func (n *Number) DecodeArg(given value.Value) error {
	if given == value.Bool(false) || given == value.Str("") {
		return nil
	}
	*n = Number(value.Text(given))
	if _, err := strconv.ParseFloat(string(*n), 64); err != nil || strings.Trim(string(*n), "0123456789.") != "" {
		return fmt.Errorf("%s is not a number", value.Repr(given))
	}
	return nil
}

// Switch is on or off.
type Switch string

func (s *Switch) DecodeArg(given value.Value) error {
	if given == value.Str("") {
		return nil
	}
	on := false
	err := args.Decode(&on, given)
	*s = "off"
	if on {
		*s = "on"
	}
	return err
}

// Address may have a slash and a mask.
type Address string

func (a *Address) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	*a = Address(value.Text(given))
	if _, err := ipaddr.ParseInterface(string(*a)); err != nil {
		return fmt.Errorf("%s is not an IP address", value.Repr(given))
	}
	return nil
}

func (a Address) isV6() bool { return strings.Contains(string(a), ":") }

// checkMask refuses a mask that does not suit the address, which may be empty.
func checkMask(name string, mask Line, v6 bool) error {
	sample := "0.0.0.0/"
	if v6 {
		sample = "::/"
	}
	if _, err := ipaddr.ParseInterface(sample + string(mask)); err != nil && mask != "" {
		return fmt.Errorf("%s: %q is neither a mask nor a prefix length", name, mask)
	}
	return nil
}

func checkChoice[S ~string](name string, given S, choices ...string) error {
	if given == "" || slices.Contains(choices, string(given)) {
		return nil
	}
	return fmt.Errorf("%s must be one of %s, not %q", name, strings.Join(choices, ", "), given)
}
