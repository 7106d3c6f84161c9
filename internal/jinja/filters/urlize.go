package filters

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// linkPatterns are compiled by the first use of urlize.
type linkPatterns struct{ word, web, mail, scheme *regexp.Regexp }

var compileLinkPatterns = sync.OnceValue(func() linkPatterns {
	const (
		alnum   = `\pL\pN_`
		label   = `[` + alnum + `%-]`
		named   = `(?:https?://|www\.)(?:` + label + `+\.)*(?:[a-z]{2,63}|xn--[` + alnum + `%]{2,59})`
		common  = `(?:` + label + `{2,63}\.)+(?:com|edu|gov|info|int|mil|net|org)`
		address = `https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\])`
	)
	return linkPatterns{
		word:   regexp.MustCompile(`(?s)^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`),
		web:    regexp.MustCompile(`(?i)^(?:` + named + `|` + common + `|` + address + `)(?::\d{1,5})?(?:[/?#].*)?$`),
		mail:   regexp.MustCompile(`^.+@[` + alnum + `][` + alnum + `.-]*\.[` + alnum + `]+$`),
		scheme: regexp.MustCompile(`^[` + alnum + `.+-]{2,}:/{0,2}$`),
	}
})

// linker turns the addresses in escaped text into links.
type linker struct {
	linkPatterns
	attributes string
	schemes    []string
	// longest is the most characters of an address that are shown.
	longest int
}

func urlize(rt expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	p := builtin.Bind(args, 0, "trim_url_limit", "nofollow", "target", "rel", "extra_schemes")
	l := linker{linkPatterns: compileLinkPatterns(), longest: p.Int(0, builtin.MaxText)}
	relations := append(strings.Fields(p.Str(3, "")), "noopener")
	if p.Bool(1, false) {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	l.attributes = ` rel="` + escaped(value.Str(strings.Join(slices.Compact(relations), " "))) + `"`
	if p.Bool(2, false) {
		l.attributes += ` target="` + escaped(p.Value(2, nil)) + `"`
	}
	if p.Given(4) {
		l.schemes = value.Texts(p.Items(4))
	}
	for _, scheme := range l.schemes {
		if !l.scheme.MatchString(scheme) {
			p.Fail(fmt.Errorf("%q is not the prefix of a scheme, such as \"ftp://\"", scheme))
		}
	}
	var out strings.Builder
	for run := range builtin.Runs(escaped(input), builtin.IsSpace) {
		parts := l.word.FindStringSubmatch(run)
		middle, tail := balance(parts[2], parts[3])
		out.WriteString(parts[1] + l.link(middle) + tail)
		if err := builtin.CheckText(out.Len(), 1); err != nil {
			return nil, err
		}
	}
	return p.Return(markupIf(rt.Autoescape(), out.String()))
}

// balance gives an address the closing brackets that belong to it, rather than to the sentence.
func balance(address, tail string) (string, string) {
	for _, pair := range [...][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		if opened := strings.Count(address, pair[0]); opened > strings.Count(address, pair[1]) {
			pieces := strings.SplitAfterN(tail, pair[1], opened+1)
			address, tail = address+strings.Join(pieces[:len(pieces)-1], ""), pieces[len(pieces)-1]
		}
	}
	return address, tail
}

func (l linker) link(text string) string {
	anchor := func(href, attributes, shown string) string {
		return `<a href="` + href + `"` + attributes + ">" + shown + "</a>"
	}
	mailbox, marked := strings.CutPrefix(text, "mailto:")
	doubtful := strings.HasPrefix(text, "www.") || strings.HasPrefix(text, "@") || strings.Contains(text, ":")
	switch {
	case l.web.MatchString(text):
		shown := builtin.Prefix(text, l.longest)
		if shown != text {
			shown += "..."
		}
		if !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
			text = "https://" + text
		}
		return anchor(text, l.attributes, shown)
	case (marked || !doubtful) && l.mail.MatchString(mailbox):
		return anchor("mailto:"+mailbox, "", mailbox)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return text != scheme && strings.HasPrefix(text, scheme) }):
		return anchor(text, l.attributes, text)
	}
	return text
}
