package file

import (
	"bufio"
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
)

type containsCall struct {
	Subject
	Text string `salt:"text,required" doc:"The text; spaces around it are ignored."`
}

func (c *containsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	document, err := ReadDocument(h, c.Path, true)
	return value.Bool(document.Exists() && strings.Contains(document.Text, strings.TrimSpace(c.Text))), err
}

type containsRegexCall struct {
	Subject
	Regexp string `salt:"regex,required" doc:"The regular expression."`
	Strip  string `salt:"lchar" doc:"Characters to strip from the start of each line first."`
}

func (c *containsRegexCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if (question{c.Path}).info(h, h.Stat).Kind != host.File {
		return value.Bool(false), nil
	}
	content, err := c.content(h)
	if err != nil {
		return nil, err
	}
	found, err := anyLineMatches(content, c.Regexp, c.Strip)
	return value.Bool(found), err
}

func anyLineMatches(content host.Content, source, strip string) (bool, error) {
	compiled, err := pattern.Compile(source, 0)
	if err != nil {
		return false, err
	}
	reader, err := content.Open()
	if err != nil {
		return false, err
	}
	defer reader.Close()
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, MaxEditSize)
	for lines.Scan() {
		if match, err := compiled.Search(strings.TrimLeft(lines.Text()+"\n", strip)); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, lines.Err()
}

type grepCall struct {
	Subject
	Pattern string   `salt:"pattern,required" doc:"The pattern, in grep's own syntax."`
	Options []string `salt:"opts,rest" doc:"Options of grep, one to an argument."`
}

func (c *grepCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	paths, err := c.Path.Glob(h)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []host.Path{host.Path(c.Path)}
	}
	argv := []string{"grep"}
	for _, option := range c.Options {
		argv = append(argv, strings.TrimSpace(option))
	}
	argv = append(argv, "-e", c.Pattern, "--")
	for _, path := range paths {
		argv = append(argv, string(path))
	}
	result, err := h.Probe(ctx, host.Command{Argv: argv})
	return cmd.Outcome{
		PID: result.PID, Retcode: result.Status,
		Stdout: strings.TrimRight(result.Stdout, " \t\r\n"), Stderr: strings.TrimSpace(result.Stderr),
	}.Dict(), err
}
