package check

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/states"
)

// lintContent parses the files that a state has just written, or would have, by the extension of their path.
func (t *trial) lintContent(ctx context.Context, state engine.Decoded) {
	for _, written := range t.contents(ctx, state) {
		if written.text == nil {
			continue
		}
		if broken := t.parseOnce(formatOf(written.path), written.text); broken != nil {
			broken = diag.Errorf(broken.Pos.Or(state.Pos), "%s does not parse: %w", written.path, broken.Cause)
			t.warn(FileSyntax, state.Chunk, broken)
		}
	}
}

func (t *trial) contents(ctx context.Context, decoded engine.Decoded) (files []renderedFile) {
	writer, ok := decoded.State.(states.Writer)
	if !ok {
		return nil
	}
	if t.templates.rendered != nil {
		return t.templates.rendered
	}
	for _, content := range writer.Writes(ctx, t.StateEnv(decoded)) {
		if name := string(content.Path); !content.Templated && content.Text != nil && formatOf(name) != "" {
			files = append(files, verbatim(name, content.Text()))
		}
	}
	return files
}

// verbatim leaves out a template that is copied for another program to render.
func verbatim(name string, text *diag.Source) renderedFile {
	if text != nil && (strings.Contains(text.Text, "{{") || strings.Contains(text.Text, "{%")) {
		text = nil
	}
	return renderedFile{name, text}
}

// formatOf returns the extension that stands for a path's format, or "".
func formatOf(name string) string {
	switch extension := path.Ext(name); extension {
	case ".json", ".toml", ".yaml":
		return extension
	case ".yml":
		return ".yaml"
	case ".service", ".socket", ".timer", ".mount", ".automount", ".path", ".slice", ".target", ".swap", ".network", ".netdev", ".link", ".conf":
		if strings.Contains(name, "/systemd/") {
			return ".service"
		}
	}
	return ""
}

// parseOnce skips a text that has parsed for another node.
func (v *validation) parseOnce(format string, source *diag.Source) (broken *diag.Error) {
	if format == "" || strings.TrimSpace(source.Text) == "" {
		return nil
	}
	fingerprint := sha256.Sum256([]byte(format + source.Text))
	if _, known := v.parsed.Load(fingerprint); known {
		return nil
	}
	switch format {
	case ".sh":
		broken = parseShell(source)
	case ".json":
		broken = parseJSON(source)
	case ".toml":
		broken = parseTOML(source)
	case ".yaml":
		if _, err := pyyaml.Documents(source); err != nil {
			broken = diag.Split(err)[0]
		}
	default:
		broken = parseUnit(source)
	}
	if broken == nil {
		v.parsed.Store(fingerprint, true)
	}
	return broken
}

func parseJSON(source *diag.Source) *diag.Error {
	var raw json.RawMessage
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source.Text), &raw)); ok {
		return diag.Errorf(source.At(1+strings.Count(source.Text[:max(broken.Offset-1, 0)], "\n")), "invalid JSON: %w", broken)
	}
	return nil
}

func parseTOML(source *diag.Source) *diag.Error {
	var document map[string]any
	err := toml.Unmarshal([]byte(source.Text), &document)
	if err == nil {
		return nil
	}
	line := 1
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = broken.Position()
	}
	return diag.Errorf(source.At(line), "invalid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
}

// parseUnit follows systemd.syntax(7). The parser of go-systemd tells no line, and skips text before a section.
func parseUnit(source *diag.Source) *diag.Error {
	inSection, continued := false, false
	for i, line := range strings.Split(source.Text, "\n") {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		problem := ""
		switch {
		case continued, line == "":
		case strings.HasPrefix(line, "["):
			inSection = true
			if !strings.HasSuffix(line, "]") {
				problem = "a section's header must end with ]"
			}
		case !inSection:
			problem = "this line stands before any [Section]"
		case strings.Index(line, "=") < 1:
			problem = "expected Key=value"
		}
		if problem != "" {
			return diag.Errorf(source.At(i+1), "invalid unit file: %s", problem)
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return nil
}
