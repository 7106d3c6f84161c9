package expr

import "gosalt/internal/diag"

// Word is a token of a tag, for those who index a template and do not run it.
type Word struct {
	// Text is a string's content, and any other token as written.
	Text             string
	Pos              diag.Pos
	IsName, IsString bool
	// Start and End are offsets in the template, once all its lines end in \n. They include a string's quotes.
	Start, End int
}

// Words returns the tokens of the tag at hand.
func (p *Parser) Words() []Word {
	words := make([]Word, len(p.tokens)-1)
	for i, written := range p.tokens[:len(words)] {
		words[i] = Word{Text: written.text, Pos: p.posOf(written), IsName: written.kind == nameToken, IsString: written.kind == stringToken}
		words[i].Start = written.offset
		words[i].End = written.offset + len(written.text)
		if words[i].IsString {
			words[i].Text, _ = unescape(written.text[1 : len(written.text)-1]) // a parse reports a bad escape
		}
	}
	return words
}
