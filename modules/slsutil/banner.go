package slsutil

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"gosalt/internal/host"
	"gosalt/internal/jinja/filters"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// maxBannerWidth is far wider than any screen.
const maxBannerWidth = 10_000

type Banner struct {
	Width   int     `salt:"width" default:"72" doc:"The width of the box."`
	Comment string  `salt:"commentchar" default:"#" doc:"What starts and ends each line."`
	Border  string  `salt:"borderchar" default:"#" doc:"The character of the top and the bottom."`
	Start   *string `salt:"blockstart" doc:"A line before the box."`
	End     *string `salt:"blockend" doc:"A line after the box."`
	Title   string  `salt:"title" default:"THIS FILE IS MANAGED BY SALT - DO NOT EDIT" doc:"The centred heading."`
	Text    string  `salt:"text" default:"The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning." doc:"The body."`
	Newline bool    `salt:"newline" doc:"End with a newline."`
}

func (b *Banner) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	left, right := strings.TrimRightFunc(b.Comment, unicode.IsSpace), strings.TrimSpace(b.Comment)
	inner := b.Width - utf8.RuneCountInString(left+right) - 2
	if inner <= 0 || b.Width > maxBannerWidth {
		return nil, fmt.Errorf("the width must be from %d to %d", b.Width-inner+1, maxBannerWidth)
	}
	title, err := wrap(b.Title, inner)
	if err != nil {
		return nil, err
	}
	body, err := wrap(b.Text, inner)
	if err != nil {
		return nil, err
	}
	border := b.Comment + strings.Repeat(fmt.Sprintf("%.1s", b.Border), inner+2) + right
	spacer := b.Comment + strings.Repeat(" ", max(b.Width-2*utf8.RuneCountInString(b.Comment), 0)) + b.Comment
	var lines []string
	if b.Start != nil {
		lines = append(lines, *b.Start)
	}
	lines = append(lines, border, spacer)
	for _, line := range title {
		spare := max(inner-utf8.RuneCountInString(line), 0)
		indent := spare/2 + spare&inner&1 // as Python's str.center
		lines = append(lines, fmt.Sprintf("%s %-*s %s", left, inner, strings.Repeat(" ", indent)+line, right))
	}
	lines = append(lines, spacer)
	for _, line := range body {
		lines = append(lines, fmt.Sprintf("%s %-*s %s", left, inner, line, right))
	}
	lines = append(lines, border)
	if b.End != nil {
		lines = append(lines, *b.End)
	}
	if b.Newline {
		lines = append(lines, "")
	}
	return value.Str(strings.Join(lines, "\n")), nil
}

func wrap(text string, width int) ([]string, error) {
	if err := builtin.CheckItems(len(text), 1); err != nil {
		return nil, err
	}
	if width < 1 {
		return nil, errors.New("the width leaves no room for text")
	}
	return filters.Wrap(strings.ReplaceAll(text, "\n", " "), width), nil
}
