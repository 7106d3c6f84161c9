package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"

	"gosalt/internal/value"
)

// Data is a value with its exact types and order, neither of which JSON or YAML keeps. Each value is a
// tag and a number: the scalar itself, or the count of the bytes or values that follow.
type Data []byte

const (
	tagNone byte = iota
	tagBool
	tagInt
	tagFloat
	tagBigInt
	tagStr
	tagBytes
	tagTime
	tagZonedTime
	tagDate
	tagList
	tagTuple
	tagSet
	tagDict
	tagOrderedDict
)

const (
	maxValues = 2_000_000
	// maxBigInt is in bytes. Printing a number takes more than linear time.
	maxBigInt = 4 << 10
)

// Encode returns v as Data. A value of no plain type, such as a macro, becomes its text.
func Encode(v value.Value) (Data, error) {
	var e encoder
	e.value(v, 0)
	if e.refused {
		return nil, errors.New("the data is too large to send, is nested too deeply, or holds itself")
	}
	return e.data, nil
}

type encoder struct {
	data    Data
	values  int
	refused bool
}

func (e *encoder) head(tag byte, number uint64) {
	e.data = binary.AppendUvarint(append(e.data, tag), number)
}

func (e *encoder) text(tag byte, text string) {
	e.head(tag, uint64(len(text)))
	e.data = append(e.data, text...)
}

func (e *encoder) value(v value.Value, depth int) {
	e.values++
	if e.refused || depth > value.MaxDepth || e.values > maxValues {
		e.refused = true
		return
	}
	switch v := v.(type) {
	case nil, value.NoneType:
		e.head(tagNone, 0)
	case value.Bool:
		number, _ := value.AsInt(v)
		e.head(tagBool, uint64(number))
	case value.Int:
		e.head(tagInt, uint64(v))
	case value.Float:
		e.head(tagFloat, math.Float64bits(float64(v)))
	case value.BigInt:
		data, _ := v.GobEncode()
		e.text(tagBigInt, string(data))
	case value.Bytes:
		e.text(tagBytes, string(v))
	case value.Time:
		e.time(v)
	case *value.List:
		e.items(tagList, v.Items, depth)
	case *value.Tuple:
		e.items(tagTuple, v.Items, depth)
	case *value.Set:
		items, _ := value.Items(v)
		e.items(tagSet, items, depth)
	case *value.Dict:
		e.dict(v, depth)
	default:
		e.text(tagStr, value.Text(v))
	}
}

func (e *encoder) time(moment value.Time) {
	tag := tagTime
	if moment.DateOnly {
		tag = tagDate
	} else if moment.Zoned {
		tag = tagZonedTime
	}
	data, err := moment.MarshalBinary()
	e.refused = err != nil
	e.text(tag, string(data))
}

func (e *encoder) items(tag byte, items []value.Value, depth int) {
	e.head(tag, uint64(len(items)))
	for _, item := range items {
		e.value(item, depth+1)
	}
}

func (e *encoder) dict(dict *value.Dict, depth int) {
	tag := tagDict
	if dict != nil && dict.Ordered {
		tag = tagOrderedDict
	}
	e.head(tag, uint64(2*dict.Len()))
	for key, item := range dict.All() {
		e.value(key, depth+1)
		e.value(item, depth+1)
	}
}

// Value returns what d holds. Empty Data holds None.
func (d Data) Value() (value.Value, error) {
	if len(d) == 0 {
		return value.None, nil
	}
	decoder := decoder{rest: d}
	if decoded := decoder.value(0); decoded != nil && len(decoder.rest) == 0 {
		return decoded, nil
	}
	return nil, ErrMalformed
}

// Dict returns the mapping that d holds. Empty Data holds an empty one.
func (d Data) Dict() (*value.Dict, error) {
	if len(d) == 0 {
		return value.NewDict(), nil
	}
	decoded, _ := d.Value()
	if dict, ok := decoded.(*value.Dict); ok {
		return dict, nil
	}
	return nil, ErrMalformed
}

// decoder gives nil for what is malformed.
type decoder struct {
	rest   Data
	values int
}

func (d *decoder) value(depth int) value.Value {
	d.values++
	if len(d.rest) == 0 || depth > value.MaxDepth || d.values > maxValues {
		return nil
	}
	tag := d.rest[0]
	number, size := binary.Uvarint(d.rest[1:])
	if size <= 0 {
		return nil
	}
	switch d.rest = d.rest[1+size:]; {
	case tag == tagNone:
		return value.None
	case tag == tagBool:
		return value.Bool(number != 0)
	case tag == tagInt:
		return value.Int(number)
	case tag == tagFloat:
		return value.Float(math.Float64frombits(number))
	case number > uint64(len(d.rest)) || tag > tagOrderedDict:
		return nil
	case tag >= tagList:
		return d.container(tag, int(number), depth)
	}
	data := d.rest[:number]
	d.rest = d.rest[number:]
	return scalar(tag, data)
}

func scalar(tag byte, data []byte) value.Value {
	switch tag {
	case tagStr:
		return value.Str(data)
	case tagBytes:
		return value.Bytes(data)
	case tagBigInt:
		if number := new(big.Int); len(data) <= maxBigInt && number.GobDecode(data) == nil {
			return value.NewBigInt(number)
		}
	default:
		if moment := (value.Time{DateOnly: tag == tagDate, Zoned: tag == tagZonedTime}); moment.UnmarshalBinary(data) == nil {
			return moment
		}
	}
	return nil
}

func (d *decoder) container(tag byte, count, depth int) value.Value {
	// A claimed count reserves little, since each level of nesting could claim all that is left.
	items := make([]value.Value, 0, min(count, 64))
	for i := range count {
		item := d.value(depth + 1)
		if isKey := tag == tagSet || tag >= tagDict && i%2 == 0; item == nil || isKey && !value.Hashable(item) {
			return nil
		}
		items = append(items, item)
	}
	switch {
	case tag == tagList:
		return value.NewList(items...)
	case tag == tagTuple:
		return value.NewTuple(items...)
	case tag == tagSet:
		return value.NewSet(items...)
	case count%2 != 0:
		return nil
	}
	dict := &value.Dict{Ordered: tag == tagOrderedDict}
	for i := 0; i < count; i += 2 {
		dict.Set(items[i], items[i+1])
	}
	return dict
}
