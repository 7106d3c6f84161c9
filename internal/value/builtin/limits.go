package builtin

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gosalt/internal/value"
)

// Limits on one result, which are checked before it is built.
const (
	// MaxText is the length of a string, in bytes.
	MaxText = 32 << 20
	// MaxItems is the length of a list or tuple.
	MaxItems = 2_000_000
	// MaxIntBits is the size of an integer.
	MaxIntBits = 1 << 16
)

// CheckText fails if count texts of a size would together be longer than MaxText.
func CheckText(size, count int) error {
	if count > 0 && size > MaxText/count {
		return fmt.Errorf("the text would be longer than the limit of %d MiB", MaxText>>20)
	}
	return nil
}

// CheckItems fails if count lists of a size would together be longer than MaxItems.
func CheckItems(size, count int) error {
	if count > 0 && size > MaxItems/count {
		return fmt.Errorf("the list would be longer than the limit of %d items", MaxItems)
	}
	return nil
}

func checkBits(size, count int) error {
	if count > 0 && size > MaxIntBits/count {
		return fmt.Errorf("the integer would be larger than the limit of %d bits", MaxIntBits)
	}
	return nil
}

// Repeat returns count copies of text, within MaxText. A negative count gives "".
func Repeat(text string, count int) (string, error) {
	if err := CheckText(len(text), count); err != nil {
		return "", err
	}
	return strings.Repeat(text, max(count, 0)), nil
}

// Join is strings.Join within MaxText.
func Join(parts []string, separator string) (string, error) {
	size := len(separator) * (len(parts) - 1)
	for _, part := range parts {
		size += len(part)
	}
	if err := CheckText(size, 1); err != nil {
		return "", err
	}
	return strings.Join(parts, separator), nil
}

// Items is value.Items within MaxItems: a character takes far more room in a list than in a string.
func Items(v value.Value) ([]value.Value, error) {
	size := 0
	switch v := Plain(v).(type) {
	case value.Str:
		size = utf8.RuneCountInString(string(v))
	case value.Bytes:
		size = len(v)
	}
	if err := CheckItems(size, 1); err != nil {
		return nil, err
	}
	return value.Items(v)
}
