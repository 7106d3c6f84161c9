package jinja

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/value"
)

// Syntax holds the options of Jinja that decide how a template is read.
type Syntax struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// LineStatement and LineComment are prefixes. An empty one is off.
	LineStatement, LineComment string
	Newline                    string

	TrimBlocks, LstripBlocks, KeepTrailingNewline bool
	// HeaderLine is the number of a line that holds options, and is left out with its line break. It is 0, 1 or 2.
	HeaderLine int
}

// DefaultSyntax returns Jinja's defaults.
func DefaultSyntax() Syntax {
	return Syntax{
		BlockStart: "{%", BlockEnd: "%}",
		VariableStart: "{{", VariableEnd: "}}",
		CommentStart: "{#", CommentEnd: "#}",
		Newline: "\n",
	}
}

// Set changes the option that Jinja knows by name, and reports whether there is one.
func (s *Syntax) Set(name string, setting value.Value) bool {
	text := ""
	if !value.IsNone(setting) {
		text = value.Text(setting)
	}
	switch strings.ToLower(name) {
	case "block_start_string":
		s.BlockStart = text
	case "block_end_string":
		s.BlockEnd = text
	case "variable_start_string":
		s.VariableStart = text
	case "variable_end_string":
		s.VariableEnd = text
	case "comment_start_string":
		s.CommentStart = text
	case "comment_end_string":
		s.CommentEnd = text
	case "line_statement_prefix":
		s.LineStatement = text
	case "line_comment_prefix":
		s.LineComment = text
	case "newline_sequence":
		s.Newline = text
	case "trim_blocks":
		s.TrimBlocks = value.Truth(setting)
	case "lstrip_blocks":
		s.LstripBlocks = value.Truth(setting)
	case "keep_trailing_newline":
		s.KeepTrailingNewline = value.Truth(setting)
	default:
		return false
	}
	return true
}

// Validate fails if no template could be read with these options.
func (s *Syntax) Validate() error {
	switch {
	case min(s.BlockStart, s.BlockEnd, s.VariableStart, s.VariableEnd, s.CommentStart, s.CommentEnd) == "":
		return errors.New("a start or end string is empty")
	case s.BlockStart == s.VariableStart || s.BlockStart == s.CommentStart || s.VariableStart == s.CommentStart:
		return errors.New("the start strings of blocks, variables and comments must differ")
	case s.Newline != "\n" && s.Newline != "\r\n" && s.Newline != "\r":
		return fmt.Errorf(`newline_sequence is %q, but must be "\n", "\r\n" or "\r"`, s.Newline)
	}
	return nil
}
