// Package diag says where something was written and what is wrong with it.
package diag

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/spf13/afero"
)

// MaxSourceSize is the largest class, SLS, template or configuration file that is read.
const MaxSourceSize = 16 << 20

// Source is a text that positions point into.
type Source struct {
	// Name is the path that the user would open.
	Name string
	Text string
	// Origins is set on rendered text: Origins[i] is the template line that produced line i+1. Its Column
	// counts the characters at the start that both lines share.
	Origins []Pos
}

// ReadSource reads a UTF-8 file, which messages call name. A missing file gives fs.ErrNotExist.
func ReadSource(fsys afero.Fs, path, name string) (*Source, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ScanSource(file, name)
}

// scratch spares each file the short reads and the garbage of a buffer that grows.
var scratch = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, 32<<10)) }}

// ScanSource reads UTF-8 text to its end, and drops a byte order mark.
func ScanSource(reader io.Reader, name string) (*Source, error) {
	data := scratch.Get().(*bytes.Buffer)
	defer scratch.Put(data)
	data.Reset()
	if _, err := data.ReadFrom(io.LimitReader(reader, MaxSourceSize+1)); err != nil {
		return nil, err
	}
	source := &Source{Name: name}
	if data.Len() > MaxSourceSize {
		return nil, Errorf(source.At(1), "the file is larger than the limit of %d MiB", MaxSourceSize>>20)
	}
	text := strings.TrimPrefix(data.String(), "\ufeff")
	if !utf8.ValidString(text) {
		return nil, Errorf(source.At(firstInvalidLine(text)), "the file is not UTF-8 text; save it with the encoding UTF-8")
	}
	source.Text = text
	return source, nil
}

func firstInvalidLine(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			break
		}
	}
	return number
}

// At returns the position of a line, counted from 1. In rendered text it is the template's line.
func (s *Source) At(line int) Pos { return s.AtColumn(line, 0) }

// AtColumn is At with a column. In rendered text that is kept only as far as the line is the template's own.
func (s *Source) AtColumn(line, column int) Pos {
	if len(s.Origins) > 0 {
		origin := s.Origins[min(max(line, 1), len(s.Origins))-1]
		if column > int(origin.Column) {
			column = 0
		}
		if origin.Known() {
			origin.Column = int32(column)
			return origin
		}
	}
	return Pos{Source: s, Line: int32(line), Column: int32(column)}
}

// Line returns the text of a line without its ending, or "" if there is no such line.
func (s *Source) Line(number int) string {
	for line := range strings.Lines(s.Text) {
		number--
		if number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Pos is a place in a source. The zero Pos is unknown. Every entry of a mapping holds one, so it stays at 16 bytes.
type Pos struct {
	Source *Source
	// Line and Column, which counts characters, start at 1. Either is 0 where it is not known.
	Line, Column int32
}

var _ fmt.Stringer = Pos{}

// Known reports whether the position points anywhere.
func (p Pos) Known() bool { return p.Source != nil }

// Or returns p if it is known, and otherwise the fallback.
func (p Pos) Or(fallback Pos) Pos {
	if p.Known() {
		return p
	}
	return fallback
}

// String returns "file:line".
func (p Pos) String() string {
	switch {
	case !p.Known():
		return ""
	case p.Line == 0:
		return p.Source.Name
	}
	return p.Source.Name + ":" + strconv.Itoa(int(p.Line))
}
