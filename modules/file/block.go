package file

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Block is the edit of file.blockreplace.
type Block struct {
	MarkerStart string `salt:"marker_start" default:"#-- start managed zone --" doc:"Text in the line that opens the block."`
	MarkerEnd   string `salt:"marker_end" default:"#-- end managed zone --" doc:"Text in the line that closes the block."`
	Content     string `salt:"content" doc:"What goes between the markers."`
	Fallback
	InsertBeforeMatch string `salt:"insert_before_match" doc:"If there is no block, add it before the first line that this regular expression matches."`
	InsertAfterMatch  string `salt:"insert_after_match" doc:"If there is no block, add it after the first line that this regular expression matches."`
	AppendNewline     *bool  `salt:"append_newline" doc:"Whether a line break follows the content. The state by default adds one that is missing."`
}

func (b Block) Validate() error {
	places := []bool{b.AppendIfNotFound, b.PrependIfNotFound, b.InsertBeforeMatch != "", b.InsertAfterMatch != ""}
	if first := slices.Index(places, true); first >= 0 && slices.Contains(places[first+1:], true) {
		return errors.New("only one of append_if_not_found, prepend_if_not_found, insert_before_match and insert_after_match is permitted")
	}
	if b.MarkerEnd == "" || strings.Contains(b.MarkerEnd, b.MarkerStart) {
		return errors.New("the markers must not be empty, and marker_end must not hold marker_start")
	}
	return nil
}

// Edit returns text with the content in each marked block.
func (b Block) Edit(text string) (string, error) {
	if strings.Contains(b.Content, b.MarkerStart) || strings.Contains(b.Content, b.MarkerEnd) {
		return "", errors.New("the content holds one of the markers, so the block would grow at each run")
	}
	body := withoutReturns(b.Content)
	if *cmp.Or(b.AppendNewline, new(!strings.HasSuffix(body, "\n"))) {
		body += "\n"
	}
	body = strings.ReplaceAll(body, "\n", lineEnding(text))

	var updated strings.Builder
	var inside, found bool
	for line := range strings.Lines(text) {
		switch end := strings.Index(line, b.MarkerEnd); {
		case strings.Contains(line, b.MarkerStart):
			inside = true
			updated.WriteString(line)
		case !inside:
			updated.WriteString(line)
		case end >= 0:
			inside = false
			found = true
			updated.WriteString(body + withoutEnding(line[end:]) + lineEnding(text))
		}
	}
	switch {
	case inside:
		return "", errors.New("unterminated marked block: the file ends before marker_end")
	case found:
		return updated.String(), nil
	}
	return b.insert(text, b.MarkerStart, body+b.MarkerEnd)
}

func (b Block) insert(text string, block ...string) (string, error) {
	if b.wanted() {
		return b.add(text, block...), nil
	}
	notFound := diag.Errorf(diag.Pos{}, "cannot edit the marked block: its markers were not found in the file").OfKind(host.ErrNoText)
	anchor := cmp.Or(b.InsertBeforeMatch, b.InsertAfterMatch)
	if anchor == "" {
		return "", notFound
	}
	offset := 0
	for line := range strings.Lines(text) {
		found, err := matchesIn(withoutReturns(line), anchor, 0)
		if err != nil {
			return "", err
		}
		if !found || b.InsertAfterMatch != "" {
			offset += len(line)
		}
		if found {
			return terminated(text[:offset]) + endEach(block, lineEnding(text)) + text[offset:], nil
		}
	}
	return "", notFound
}

type blockCall struct {
	Subject
	Block
	Saving
	Encoded
	DryRun bool `salt:"dry_run" doc:"Return the diff without writing."`
}

func (b blockCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	doc, err := b.ReadDocument(h, b.Path, false)
	if err != nil {
		return nil, err
	}
	b.AppendNewline = cmp.Or(b.AppendNewline, new(false))
	return b.rewrite(env, h, doc, b.DryRun, b.Edit)
}
