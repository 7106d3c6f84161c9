package pyyaml

import (
	"encoding/base64"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"gopkg.in/yaml.v3"

	"gosalt/internal/value"
)

const (
	tagNull    = "!!null"
	tagBool    = "!!bool"
	tagInt     = "!!int"
	tagFloat   = "!!float"
	tagStr     = "!!str"
	tagUnicode = "!!python/unicode"
	tagBinary  = "!!binary"
	tagTime    = "!!timestamp"
	tagMerge   = "!!merge"
	tagValue   = "!!value"
	tagSeq     = "!!seq"
	tagMap     = "!!map"
	tagSet     = "!!set"
	tagOmap    = "!!omap"
	tagPairs   = "!!pairs"
)

// maxDigits is Python's own limit on the text of an int; conversion takes quadratic time.
const maxDigits = 4300

const digits = "0123456789"

func scalarTag(node *yaml.Node) string {
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		return node.Tag
	case node.Style != 0:
		return tagStr
	}
	return implicitTag(node.Value)
}

// implicitTag returns the type that YAML 1.1 gives to unquoted text.
func implicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return tagNull
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE", "on", "On", "ON", "off", "Off", "OFF":
		return tagBool
	case ".nan", ".NaN", ".NAN":
		return tagFloat
	case "<<":
		return tagMerge
	case "=":
		return tagValue
	}
	switch first := text[0]; {
	case first != '-' && first != '+' && first != '.' && !isDigit(first):
		return tagStr
	case strings.Count(text, ".") > 1:
		// An IP address or a version: common, and never a number or a date.
		return tagStr
	case isInt(text):
		return tagInt
	case isFloat(text):
		return tagFloat
	case len(text) >= len("2000-01-02") && text[4] == '-' && isTimestamp(text):
		return tagTime
	}
	return tagStr
}

func isDigit(char byte) bool { return char >= '0' && char <= '9' }

// madeOf reports whether text has at least one character, and only those of chars.
func madeOf(text, chars string) bool { return text != "" && strings.TrimLeft(text, chars) == "" }

func cutSign(text string) (unsigned string, negative bool) {
	unsigned, negative = strings.CutPrefix(text, "-")
	if negative {
		return unsigned, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func isInt(text string) bool {
	text, _ = cutSign(text)
	switch {
	case strings.HasPrefix(text, "0b"):
		return madeOf(text[2:], "01_")
	case strings.HasPrefix(text, "0x"):
		return madeOf(text[2:], digits+"abcdefABCDEF_")
	case strings.HasPrefix(text, "0"):
		return madeOf(text, "01234567_")
	}
	return isWholePart(text)
}

// isWholePart accepts digits, followed by any number of places in base 60 such as ":59".
func isWholePart(text string) bool {
	head, places, more := strings.Cut(text, ":")
	if !madeOf(head, digits+"_") || head[0] == '_' {
		return false
	}
	for more {
		head, places, more = strings.Cut(places, ":")
		if !madeOf(head, digits) || len(head) > 2 || len(head) == 2 && head[0] > '5' {
			return false
		}
	}
	return true
}

func isFloat(text string) bool {
	unsigned, _ := cutSign(text)
	whole, fraction, found := strings.Cut(unsigned, ".")
	if !found {
		return false
	}
	if whole == "" && (fraction == "inf" || fraction == "Inf" || fraction == "INF") {
		return true
	}
	if exponent := strings.TrimLeft(fraction, digits+"_"); exponent != "" {
		valid := len(exponent) > 2 && madeOf(exponent[:1], "eE") && madeOf(exponent[1:2], "+-") && madeOf(exponent[2:], digits)
		if !valid || strings.Contains(whole, ":") {
			return false
		}
	}
	if whole == "" {
		return unsigned == text && fraction != "" && isDigit(fraction[0])
	}
	return isWholePart(whole)
}

var timestampForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`)
})

func isTimestamp(text string) bool { return timestampForm().MatchString(text) }

func (l *loader) scalar(node *yaml.Node) (value.Value, error) {
	text, tag := node.Value, scalarTag(node)
	var typed value.Value
	switch {
	case tag == tagStr, tag == tagTime && l.dialect != Reclass, tag == tagUnicode && l.dialect == Salt:
		return value.Str(text), nil
	case tag == tagNull:
		return value.None, nil
	case tag == tagBool:
		typed = parseBool(text)
	case tag == tagInt && len(text) > maxDigits:
		return nil, l.errorf(node, "the number is longer than the limit of %d digits; quote it if it is meant as text", maxDigits)
	case tag == tagInt:
		typed = parseInt(text, l.dialect)
	case tag == tagFloat:
		typed = parseFloat(text)
	case tag == tagTime:
		typed = parseTimestamp(text)
	case tag == tagBinary:
		if data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text), ""), "=")); err == nil {
			typed = value.Bytes(data)
		}
	case node.Style == 0:
		return nil, l.errorf(node, "a bare %s is reserved in YAML; quote it", text)
	default:
		return nil, l.errorf(node, "the tag %s is not supported on a scalar", tag).Note("quote a value that starts with !")
	}
	if typed == nil {
		return nil, l.errorf(node, "%.60q is not a valid %s", text, tag[2:]).Note("quote it if it is meant as text")
	}
	return typed, nil
}

func parseBool(text string) value.Value {
	switch strings.ToLower(text) {
	case "yes", "true", "on":
		return value.Bool(true)
	case "no", "false", "off":
		return value.Bool(false)
	}
	return nil
}

func parseInt(text string, dialect Dialect) value.Value {
	if dialect == Salt && !strings.HasPrefix(text, "0b") && !strings.HasPrefix(text, "0x") {
		// Salt drops leading zeros, so that "mode: 0644" keeps its digits.
		if madeOf(text, "0") {
			return value.Int(0)
		}
		text = strings.TrimLeft(text, "0")
	}
	text, negative := cutSign(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
	if small, err := strconv.ParseInt(text, 0, 64); err == nil && !negative {
		return value.Int(small)
	}
	base := 0
	if strings.Contains(text, ":") {
		base = 10
	}
	total := new(big.Int)
	for place := range strings.SplitSeq(text, ":") {
		number, ok := new(big.Int).SetString(place, base)
		if !ok {
			return nil
		}
		total.Mul(total, big.NewInt(60)).Add(total, number)
	}
	if negative {
		total.Neg(total)
	}
	return value.NewBigInt(total)
}

func parseFloat(text string) value.Value {
	text, negative := cutSign(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(text), "_", "")))
	if text == ".inf" || text == ".nan" {
		text = text[1:]
	}
	places := strings.Split(text, ":")
	total, weight := 0.0, 1.0
	for i := len(places) - 1; i >= 0; i-- {
		number, err := strconv.ParseFloat(places[i], 64)
		if err != nil && !math.IsInf(number, 0) {
			return nil
		}
		total += float64(number * weight)
		weight *= 60
	}
	if negative {
		total = -total
	}
	return value.Float(total)
}

func parseTimestamp(text string) value.Value {
	parts := timestampForm().FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	parts[7] = (parts[7] + "000000")[:6]
	number := func(i int) int {
		parsed, _ := strconv.Atoi(parts[i])
		return parsed
	}
	minutes := number(10)
	if strings.HasPrefix(parts[9], "-") {
		minutes = -minutes
	}
	zone := time.UTC
	if offset := number(9)*3600 + minutes*60; offset != 0 {
		zone = time.FixedZone("", offset)
	}
	moment := time.Date(number(1), time.Month(number(2)), number(3), number(4), number(5), number(6), number(7)*1000, zone)
	if number(1) == 0 || int(moment.Month()) != number(2) || moment.Day() != number(3) || moment.Minute() != number(5) {
		return nil
	}
	return value.Time{Time: moment, DateOnly: parts[4] == "", Zoned: parts[8] != ""}
}
