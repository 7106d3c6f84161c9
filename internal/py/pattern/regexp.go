// Package pattern matches text as Python's re and fnmatch do.
package pattern

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"gosalt/internal/value"
)

// TimeLimit is how long one operation may take for each started MiB of text.
const TimeLimit = 750 * time.Millisecond

// MaxMatches is the most matches that one operation finds.
const MaxMatches = 500_000

// matchAllowance is added for each match that is found, so that only backtracking runs out of time.
const matchAllowance = 20 * time.Microsecond

// Regexp is a compiled Python regular expression. Any number of goroutines may use one.
// Its methods fail only when they run into a limit.
type Regexp struct {
	source     string
	translated string
	// names holds the name of each group, or "". The whole match is group 0.
	names   []string
	engines sync.Map // engineKey to *regexp2.Regexp
}

// anchoring is a format that restricts where a pattern may match.
type anchoring string

const (
	anywhere anchoring = `%s`
	atStart  anchoring = `\A(?:%s)`
	// advancing follows an empty match: Python then tries for a longer one in the same place.
	advancing anchoring = `(?:%s)(?!\G)`
)

type engineKey struct {
	anchoring anchoring
	mebibytes int
}

type cacheKey struct {
	source string
	flags  Flags
}

var compiled sync.Map // cacheKey to *Regexp

// Compile is re.compile. Each pattern is compiled once in a process.
func Compile(source string, flags Flags) (*Regexp, error) {
	key := cacheKey{source, flags}
	if cached, ok := compiled.Load(key); ok {
		return cached.(*Regexp), nil
	}
	translated, names, err := translate(source, flags)
	re := &Regexp{source: source, translated: translated, names: names}
	if err == nil {
		_, err = re.engine(anywhere, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression %.200s: %w", value.Repr(value.Str(source)), err)
	}
	compiled.Store(key, re)
	return re, nil
}

func (re *Regexp) engine(anchoring anchoring, textSize int) (*regexp2.Regexp, error) {
	key := engineKey{anchoring, textSize >> 20}
	if cached, ok := re.engines.Load(key); ok {
		return cached.(*regexp2.Regexp), nil
	}
	engine, err := regexp2.Compile(fmt.Sprintf(string(anchoring), re.translated))
	if err != nil {
		// The rest of the message quotes the translation, which the user never wrote.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, errors.New(cause)
	}
	engine.MatchTimeout = timeLimit(textSize)
	re.engines.Store(key, engine)
	return engine, nil
}

func timeLimit(textSize int) time.Duration { return TimeLimit * time.Duration(1+textSize>>20) }

// String returns the pattern as it was written.
func (re *Regexp) String() string { return re.source }

// GroupCount returns the number of capturing groups.
func (re *Regexp) GroupCount() int { return len(re.names) - 1 }

// Search returns the first match, or nil.
func (re *Regexp) Search(text string) (*Match, error) { return re.scan(text).find(anywhere, 0) }

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) { return re.scan(text).find(atStart, 0) }

// Matches is finditer. A count above 0 is the most that it returns.
func (re *Regexp) Matches(text string, count int) ([]*Match, error) {
	var matches []*Match
	scanner, anchoring, from := re.scan(text), anywhere, 0
	deadline := time.Now().Add(timeLimit(len(text)))
	for count == 0 || len(matches) < count {
		match, err := scanner.find(anchoring, from)
		if match == nil {
			return matches, err
		}
		deadline = deadline.Add(matchAllowance)
		if time.Now().After(deadline) {
			return nil, scanner.tooCostly()
		}
		matches = append(matches, match)
		if len(matches) > MaxMatches {
			return nil, fmt.Errorf("the regular expression matches more often than the limit of %d times", MaxMatches)
		}
		anchoring, from = anywhere, match.runeEnd
		if match.Text() == "" {
			anchoring = advancing
		}
	}
	return matches, nil
}

// Split is re.split, with the groups between the pieces. A count of 0 splits everywhere.
func (re *Regexp) Split(text string, count int) (*value.List, error) {
	matches, err := re.Matches(text, count)
	pieces, done := value.NewList(), 0
	for _, match := range matches {
		start, end := match.Span(0)
		pieces.Append(value.Str(text[done:start]))
		pieces.Append(match.Groups().Items...)
		done = end
	}
	pieces.Append(value.Str(text[done:]))
	return pieces, err
}

// scanner holds a text in the form that the engine needs.
type scanner struct {
	re    *Regexp
	text  string
	runes []rune
	// offsets holds the byte offset of each rune and of the end. It is nil if they are the same.
	offsets []int
}

func (re *Regexp) scan(text string) *scanner {
	s := &scanner{re: re, text: text, runes: []rune(text)}
	if len(s.runes) != len(text) {
		s.offsets = make([]int, 0, len(s.runes)+1)
		for offset := range text {
			s.offsets = append(s.offsets, offset)
		}
		s.offsets = append(s.offsets, len(text))
	}
	return s
}

func (s *scanner) offset(runeIndex int) int {
	if s.offsets == nil {
		return runeIndex
	}
	return s.offsets[runeIndex]
}

func (s *scanner) find(anchoring anchoring, from int) (*Match, error) {
	engine, err := s.re.engine(anchoring, len(s.text))
	if err != nil {
		return nil, err
	}
	var match *Match
	err = engine.FindRunesMatches(s.runes, from, func(view regexp2.MatchView) bool {
		match = &Match{re: s.re, text: s.text, spans: make([][2]int, len(s.re.names))}
		for group := range match.spans {
			match.spans[group] = [2]int{-1, -1}
			if index, length, ok := view.GroupRange(group); ok {
				match.spans[group] = [2]int{s.offset(index), s.offset(index + length)}
			}
		}
		index, length, _ := view.GroupRange(0)
		match.runeEnd = index + length
		return false
	})
	if err != nil {
		// The engine's own message quotes the text, which may be secret.
		return nil, s.tooCostly()
	}
	return match, nil
}

func (s *scanner) tooCostly() error {
	return fmt.Errorf("the regular expression %.200s backtracks past the limit of %v; avoid nested repeats such as (a+)+",
		value.Repr(value.Str(s.re.source)), timeLimit(len(s.text)))
}

// Escape is re.escape.
func Escape(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if text[i] < utf8.RuneSelf && strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}
