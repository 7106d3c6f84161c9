package x509

import (
	"math/big"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Serial is a certificate's serial number.
type Serial struct{ *big.Int }

func (s *Serial) DecodeArg(given value.Value) error {
	base := 10
	if _, ok := given.(value.Str); ok {
		base = 16
	}
	s.Int, _ = new(big.Int).SetString(strings.ReplaceAll(value.Text(given), ":", ""), base)
	if s.Int == nil || s.Sign() <= 0 {
		return args.Mismatch("hex digits or a positive number", given)
	}
	return nil
}

func serialText(number *big.Int) string { return colonHex(number.Bytes()) }

// Moment is a time in UTC.
type Moment struct{ time.Time }

func (m *Moment) DecodeArg(given value.Value) (err error) {
	m.Time, err = time.Parse(time.DateTime, value.Text(given))
	if err != nil {
		return args.Mismatch("YYYY-MM-DD HH:MM:SS", given)
	}
	return nil
}

func showTime(moment time.Time) value.Value { return value.Str(moment.UTC().Format(time.DateTime)) }
