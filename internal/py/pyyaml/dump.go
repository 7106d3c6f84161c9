package pyyaml

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// Layout is PyYAML's default_flow_style.
type Layout int

const (
	// Block is False: each item has its own line.
	Block Layout = iota
	// Flow is True: every collection stands in brackets.
	Flow
	// Auto is None, and Salt's default: only a collection of scalars stands in brackets.
	Auto
)

// Style is PyYAML's default_style.
type Style byte

// The styles of a scalar. One that cannot hold a text gives way to one that can.
const (
	Plain        Style = 0
	SingleQuoted Style = '\''
	DoubleQuoted Style = '"'
	Literal      Style = '|'
	Folded       Style = '>'
)

// Options are the arguments of yaml.dump. The zero value has PyYAML's defaults, apart from Anchors.
type Options struct {
	Layout Layout
	Style  Style
	// Indent is from 2 to 9. Width is where lines are folded: 80 if it is 0, and nowhere if negative.
	Indent, Width int
	// AllowUnicode keeps non-ASCII text unescaped, as Salt does.
	AllowUnicode bool
	// Blocks, which PyYAML lacks, asks for the Literal style for each text of several lines.
	Blocks bool
	// KeepOrder is sort_keys=False. An Ordered dict always keeps its order.
	KeepOrder bool
	// Anchors writes a container that occurs again as an alias, such as *id001, as Salt does.
	Anchors bool
	// ExplicitStart and ExplicitEnd write "---" and "...".
	ExplicitStart, ExplicitEnd bool
	// Limit lowers pyjson.MaxOutput if it is set.
	Limit int
}

// Dump returns v as PyYAML's safe dumper writes it through libyaml, with the final newline.
// A value that YAML has no type for is written NULL, as Salt does.
func Dump(v value.Value, options Options) (string, error) {
	out, err := Append(nil, v, options)
	return string(out), err
}

// Append is Dump to the end of dst.
func Append(dst []byte, v value.Value, options Options) ([]byte, error) {
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	switch {
	case options.Width < 0:
		options.Width = math.MaxInt
	case options.Width <= 2*options.Indent:
		options.Width = 80
	}
	if options.Limit == 0 {
		options.Limit = pyjson.MaxOutput
	}
	d := dumper{emitter: emitter{Options: options, out: dst, margin: -1, afterSpace: true, inMargin: true}, start: len(dst)}
	if options.Anchors {
		d.anchors = map[value.Value]anchor{}
		d.findRepeats(v, 0)
	}
	if options.ExplicitStart {
		d.word("---")
	}
	if err := d.node(v, asItem); err != nil {
		return dst, err
	}
	d.newline()
	if options.ExplicitEnd || d.openEnded {
		d.out = append(d.out, "...\n"...)
	}
	return d.out, nil
}

// role is what a node is to its parent.
type role int

const (
	asItem role = iota
	asValue
	// asShortKey is a key that stands on one line, without a "?".
	asShortKey
)

// anchor belongs to a container. Its number is 0 if that occurs only once.
type anchor struct {
	number  int
	written bool
}

type dumper struct {
	emitter
	start, depth int
	anchors      map[value.Value]anchor
	anchorCount  int
	// sorted is a stack with the entries of each open dict in key order.
	sorted []*value.Entry
}

// members returns what v holds, and whether it is a container at all.
func members(v value.Value) (items []value.Value, entries []value.Entry, ok bool) {
	switch v := v.(type) {
	case *value.List:
		return v.Items, nil, true
	case *value.Tuple:
		return v.Items, nil, true
	case *value.Dict:
		return nil, v.Entries(), true
	case *value.Set:
		for _, member := range slices.Collect(v.Values()) {
			entries = append(entries, value.Entry{Key: member, Value: value.None})
		}
		return nil, entries, true
	}
	return nil, nil, false
}

// pushEntries returns the entries of v in the order of output. The caller pops d.sorted.
func (d *dumper) pushEntries(v value.Value, entries []value.Entry) []*value.Entry {
	base := len(d.sorted)
	for i := range entries {
		d.sorted = append(d.sorted, &entries[i])
	}
	pushed := d.sorted[base:]
	if dict, _ := v.(*value.Dict); d.KeepOrder || dict != nil && dict.Ordered || pyjson.SortEntries(pushed) == nil {
		return pushed
	}
	// Keys that cannot be ordered stay as they were written.
	for i := range entries {
		pushed[i] = &entries[i]
	}
	return pushed
}

func (d *dumper) popEntries(count int) { d.sorted = d.sorted[:len(d.sorted)-count] }

// findRepeats numbers the containers in the order in which each is met for the second time.
func (d *dumper) findRepeats(v value.Value, depth int) {
	items, entries, ok := members(v)
	if _, isTuple := v.(*value.Tuple); !ok || isTuple && len(items) == 0 || depth > value.MaxDepth {
		return
	}
	if known, seen := d.anchors[v]; seen {
		if known.number == 0 {
			d.anchorCount++
			d.anchors[v] = anchor{number: d.anchorCount}
		}
		return
	}
	d.anchors[v] = anchor{}
	for _, item := range items {
		d.findRepeats(item, depth+1)
	}
	for _, entry := range d.pushEntries(v, entries) {
		d.findRepeats(entry.Value, depth+1)
	}
	d.popEntries(len(entries))
}

func (d *dumper) node(v value.Value, role role) error {
	items, entries, ok := members(v)
	switch {
	case len(d.out)-d.start > d.Limit:
		return fmt.Errorf("the YAML is larger than the limit of %d MiB", d.Limit>>20)
	case !ok:
		d.scalar(d.represent(v), role == asShortKey)
		return nil
	case d.depth >= value.MaxDepth:
		return value.ErrTooDeep
	case d.alias(v):
		return nil
	}
	d.depth++
	margin, inFlow := d.margin, d.inFlow
	d.inFlow = inFlow || d.wantsFlow(items, entries)
	var err error
	switch v.(type) {
	case *value.Set:
		d.word(tagSet)
		err = d.mapping(v, entries)
	case *value.Dict:
		err = d.mapping(v, entries)
	default:
		err = d.sequence(items, role)
	}
	d.margin, d.inFlow = margin, inFlow
	d.depth--
	return err
}

// alias writes the anchor or the alias of a repeated container, and reports whether it was the alias.
func (d *dumper) alias(container value.Value) bool {
	known := d.anchors[container]
	switch {
	case known.written:
		d.word(fmt.Sprintf("*id%03d", known.number))
	case known.number > 0:
		d.word(fmt.Sprintf("&id%03d", known.number))
		d.anchors[container] = anchor{number: known.number, written: true}
	}
	return known.written
}

func (d *dumper) wantsFlow(items []value.Value, entries []value.Entry) bool {
	if d.Layout == Flow || len(items)+len(entries) == 0 {
		return true
	}
	return d.Layout == Auto && d.Style == Plain && !slices.ContainsFunc(items, needsBlock) &&
		!slices.ContainsFunc(entries, func(entry value.Entry) bool { return needsBlock(entry.Key) || needsBlock(entry.Value) })
}

func needsBlock(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Tuple, *value.Dict, *value.Set, value.Bytes:
		return true
	}
	return false
}

func (d *dumper) sequence(items []value.Value, role role) error {
	switch {
	case d.inFlow:
		d.openBracket("[")
	case role == asItem || d.inMargin:
		// A list under a key is not indented.
		d.deepen(0)
	}
	for i, item := range items {
		d.startMember(i)
		if !d.inFlow {
			d.bullet("-")
		}
		if err := d.node(item, asItem); err != nil {
			return err
		}
	}
	if d.inFlow {
		d.suffix("]")
	}
	return nil
}

func (d *dumper) mapping(v value.Value, entries []value.Entry) error {
	if d.inFlow {
		d.openBracket("{")
	} else {
		d.deepen(0)
	}
	for i, entry := range d.pushEntries(v, entries) {
		d.startMember(i)
		if err := d.key(entry.Key); err != nil {
			return err
		}
		if err := d.node(entry.Value, asValue); err != nil {
			return err
		}
	}
	d.popEntries(len(entries))
	if d.inFlow {
		d.suffix("}")
	}
	return nil
}

func (d *dumper) startMember(i int) {
	if d.inFlow && i > 0 {
		d.suffix(",")
	}
	d.placeIndicator()
}

// placeIndicator starts a new line, but within brackets only if this one is full.
func (d *dumper) placeIndicator() {
	if !d.inFlow || d.column > d.Width {
		d.newline()
	}
}

func (d *dumper) key(key value.Value) error {
	if d.isShort(key) {
		err := d.node(key, asShortKey)
		d.suffix(":")
		return err
	}
	d.bullet("?")
	err := d.node(key, asValue)
	d.placeIndicator()
	d.bullet(":")
	return err
}

func (d *dumper) isShort(key value.Value) bool {
	const longestKey = 128
	if items, _, ok := members(key); ok {
		return len(items) == 0
	}
	s := d.represent(key)
	size := len(s.text)
	if s.tag == tagBinary {
		size += len(s.tag)
	}
	return size <= longestKey && !strings.ContainsFunc(s.text, isBreak)
}

// scalar is a value as text, with its type and the style that it would like.
type scalar struct {
	text, tag string
	style     Style
}

func (d *dumper) represent(v value.Value) scalar {
	switch v := builtin.Plain(v).(type) {
	case value.Str:
		if d.Blocks && strings.Contains(string(v), "\n") {
			return scalar{string(v), tagStr, Literal}
		}
		return scalar{string(v), tagStr, d.Style}
	case nil, value.NoneType:
		return scalar{"null", tagNull, d.Style}
	case value.Bool:
		return scalar{strconv.FormatBool(bool(v)), tagBool, d.Style}
	case value.Int, value.BigInt:
		return scalar{value.Text(v), tagInt, d.Style}
	case value.Float:
		return scalar{formatFloat(float64(v)), tagFloat, d.Style}
	case value.Time:
		return scalar{v.ISO(" "), tagTime, d.Style}
	case value.Bytes:
		const bytesPerLine = 57
		var lines []byte
		for chunk := range slices.Chunk([]byte(v), bytesPerLine) {
			lines = append(base64.StdEncoding.AppendEncode(lines, chunk), '\n')
		}
		return scalar{string(lines), tagBinary, Literal}
	}
	return scalar{"NULL", tagNull, d.Style}
}

func formatFloat(number float64) string {
	text := value.FormatFloat(number)
	switch {
	case math.IsNaN(number):
		return ".nan"
	case math.IsInf(number, 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."):
		// YAML 1.1 reads 1e+17 as text.
		return strings.Replace(text, "e", ".0e", 1)
	}
	return text
}

// LayoutOf returns the layout that a value of default_flow_style stands for.
func LayoutOf(flowStyle value.Value) Layout {
	switch {
	case value.IsNone(flowStyle):
		return Auto
	case value.Truth(flowStyle):
		return Flow
	}
	return Block
}

// ScalarText returns v as YAML spells it, without any quotes, and whether it is a scalar.
func ScalarText(v value.Value) (string, bool) {
	s := new(dumper).represent(v)
	return s.text, s.tag != tagNull || value.IsNone(v)
}

// Quote returns text in SingleQuoted or DoubleQuoted style, never folded. The latter is ASCII.
func Quote(text string, style Style) string {
	e := emitter{afterSpace: true}
	e.quoted(text, style, true)
	return string(e.out)
}
