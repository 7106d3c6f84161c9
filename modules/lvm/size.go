package lvm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Size is a number of bytes.
type Size int64

// Units are powers of 1024 in either case, as on LVM's command line, and a bare number is in MiB.
func (s *Size) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	text := strings.ToLower(strings.TrimSpace(value.Text(given)))
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	unit = strings.TrimSpace(unit)
	if len(unit) > 1 {
		unit = strings.TrimSuffix(strings.TrimSuffix(unit, "b"), "i")
	}
	scales := map[string]float64{
		"": 1 << 20, "b": 1, "s": 512, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "p": 1 << 50,
	}
	bytes := math.Ceil(number * scales[unit])
	if err != nil || bytes < 1 || bytes > 1<<62 {
		return fmt.Errorf("%q is not a size such as 512M or 1.5G", text)
	}
	*s = Size(bytes)
	return nil
}

func (s Size) String() string { return strconv.FormatFloat(float64(s)/(1<<20), 'f', -1, 64) + "M" }

// Extents are a count, or a share such as 100%FREE.
type Extents struct {
	text  string
	count int64
}

func (e *Extents) DecodeArg(given value.Value) (err error) {
	if !value.Truth(given) {
		return nil
	}
	e.text, err = args.Text(given)
	digits, of, isShare := strings.Cut(strings.ToUpper(strings.TrimPrefix(e.text, "+")), "%")
	count, unreadable := strconv.ParseUint(digits, 10, 32)
	knownShare := slices.Contains([]string{"VG", "FREE", "PVS", "ORIGIN"}, of)
	if unreadable != nil || count == 0 || isShare && !knownShare || !isShare && e.text[0] == '+' {
		return errors.Join(err, fmt.Errorf("%q is neither a number of extents nor a share such as 100%%FREE", e.text))
	}
	if !isShare {
		e.count = int64(count)
	}
	return nil
}

// Extent is how large a logical volume is to be.
type Extent struct {
	Size    Size    `salt:"size" doc:"Its size, such as 10G, which is rounded up to whole extents. A bare number is in MiB."`
	Extents Extents `salt:"extents" doc:"Its size in extents, or for a new one a share such as 100%FREE."`
}

func (e Extent) check() error {
	if e.Size > 0 && e.Extents.text != "" {
		return errors.New("only one of size and extents can be given")
	}
	return nil
}

// bytes is the size that LVM makes of it, or zero for a share.
func (e Extent) bytes(group VG, stripes int64) int64 {
	step := group.extent() * max(1, stripes)
	wanted := max(int64(e.Size), e.Extents.count*group.extent())
	return (wanted + step - 1) / step * step
}

func (e Extent) option() string {
	if e.Size > 0 {
		return fmt.Sprintf("--size=%dk", (int64(e.Size)+1023)/1024)
	}
	return "--extents=" + strings.TrimPrefix(e.Extents.text, "+")
}
