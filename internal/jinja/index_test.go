package jinja

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/diag"
)

func TestIndex(t *testing.T) {
	describe := func(names []Name) (text string) {
		for _, name := range names {
			text += fmt.Sprintf(" %s@%d:%d", strings.Join(append([]string{name.Variable}, name.Steps...), "/"), name.Pos.Line, name.Pos.Column)
		}
		return text
	}
	for template, want := range map[string]string{
		"é {{ a.b['c'].d | f(key=g) }}":                    "defines; reads a/b/c/d@1:6 g@1:25",
		"{% set x, y = salt['cmd.run'](\n  z) %}":          "defines x@1:8 y@1:11; reads salt/cmd.run@1:15 z@2:3",
		"{% for k in d if k is not odd %}":                 "defines k@1:8; reads d@1:13 k@1:18",
		"{% from 'm.jinja' import one with context %}":     "defines one@1:26; reads; loads m.jinja",
		"{% include dir ~ '/x' %}":                         "defines; reads dir@1:12; computed",
		"{# {{ a }} #}{% raw %}{{ b }}{% endraw %}{{ c }}": "defines; reads c@1:45",
	} {
		tag := Index(&diag.Source{Text: template}, DefaultSyntax())[0]
		got := "defines" + describe(tag.Defines) + "; reads" + describe(tag.Reads)
		if tag.Loads != "" {
			got += "; loads " + tag.Loads
		}
		if tag.Computed {
			got += "; computed"
		}
		assert.Equal(t, want, got, template)
	}
}

func FuzzIndex(f *testing.F) {
	f.Add("{% from 'a' import b %}{{ b['c'].d }}{% set %}{{ '")
	f.Fuzz(func(t *testing.T, text string) {
		for _, tag := range Index(&diag.Source{Text: text}, DefaultSyntax()) {
			assert.LessOrEqual(t, tag.Lines[0], tag.Lines[1])
		}
	})
}
