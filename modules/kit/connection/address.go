package connection

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Port is a TCP port, or empty for the usual one.
type Port string

func (p *Port) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	var number int
	if err := args.Decode(&number, given); err != nil {
		return err
	}
	if number < 1 || number > 65535 {
		return errors.New("a port is between 1 and 65535")
	}
	*p = Port(strconv.Itoa(number))
	return nil
}

// Number is 0 for the usual one.
func (p Port) Number() int {
	number, _ := strconv.Atoi(string(p))
	return number
}

// IsLocal reports whether a server's name, which may be the path of a socket, means this machine.
func IsLocal(name string) bool {
	switch strings.ToLower(name) {
	case "", "localhost", "127.0.0.1", "::1":
		return true
	}
	return strings.HasPrefix(name, "/")
}

// Place names a server for its records. It is empty for this machine's at the usual port, however that is
// spelt, so that a preview follows one state's change into the next.
func Place(name string, port, usual Port) string {
	port = cmp.Or(port, usual)
	if !IsLocal(name) {
		return name + ":" + string(port)
	}
	if port == usual {
		return ""
	}
	return "localhost:" + string(port)
}
