package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	shell "mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gosalt/formulas"
	"gosalt/internal/source/config"
)

// parseOnly, on a line of its own, says that the page's further examples need files that the reader has.
const parseOnly = "<!-- The examples below need files of their own. -->"

// docLine is a line of a page. Lines of code that end in a backslash are joined.
type docLine struct {
	place, text string
	isCode      bool
}

func docPages(t *testing.T, globs ...string) (pages []string) {
	for _, glob := range append(globs, "*.md", "docs/*.md") {
		found, err := filepath.Glob("../../" + glob)
		require.NoError(t, err)
		pages = append(pages, found...)
	}
	require.NotEmpty(t, pages)
	return pages
}

func readPage(t *testing.T, page string) (lines []docLine) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	fenced := false
	for i, line := range strings.Split(string(text), "\n") {
		switch last := len(lines) - 1; {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case last >= 0 && lines[last].isCode && strings.HasSuffix(lines[last].text, `\`):
			lines[last].text += "\n" + line
		default:
			lines = append(lines, docLine{fmt.Sprintf("%s:%d", strings.TrimPrefix(page, "../../"), i+1), line, fenced || strings.HasPrefix(line, "    ")})
		}
	}
	return lines
}

// TestDocsCommands checks every gosalt command that the docs show, in code or in a sentence. Those in code that
// work offline, and have no sudo, variable or placeholder, also run and must succeed: each page's in one new project.
func TestDocsCommands(t *testing.T) {
	command := regexp.MustCompile(`^\s*(\$ )?((?:.*(?:&&|\|) )?(?:sudo |\./)?gosalt .*|cd \S+)$`)
	inSentence := regexp.MustCompile("`((?:sudo )?gosalt [^`]+)`")
	for _, page := range docPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			// These two have tests of their own, which bring their files.
			reader := &docReader{t: t, hasNoFiles: page == "../../"+readme || page == "../../"+tutorial}
			for _, line := range readPage(t, page) {
				reader.hasNoFiles = reader.hasNoFiles || line.text == parseOnly
				if shown := command.FindStringSubmatch(line.text); line.isCode && shown != nil && !strings.HasPrefix(shown[2], "gosalt version v") {
					reader.follow(line, shown[2])
				}
				for _, mention := range inSentence.FindAllStringSubmatch(line.text, -1) {
					reader.follow(docLine{place: line.place}, mention[1])
				}
			}
		})
	}
}

// docReader types what a page shows.
type docReader struct {
	t          *testing.T
	folder     string
	hasNoFiles bool
}

func (r *docReader) follow(line docLine, script string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if !assert.NoError(r.t, err, line.place) {
		return
	}
	placeholder := regexp.MustCompile(`\$|\.\.\.| \[|\b(DIR|FILE|KEY|SLS|NAME|NODE|PATH|TARGET|FUNCTION|OLD|NEW)\b`)
	isLiteral := line.isCode && !r.hasNoFiles && !placeholder.MatchString(script)
	for part := range syntax.Preorder(file) {
		if call, ok := part.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			r.call(line.place, wordsOf(call), isLiteral)
		}
	}
}

// wordsOf leaves out the brackets around optional words.
func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		text, _ := shell.Literal(nil, word)
		words = append(words, strings.Trim(text, "[]"))
	}
	return words
}

func (r *docReader) call(place string, words []string, isLiteral bool) {
	if words[0] == "sudo" {
		words, isLiteral = words[1:], false
	}
	if words[0] == "cd" && isLiteral && len(words) == 2 && filepath.IsLocal(words[1]) && isVisible(filepath.Join(r.project(), words[1])) {
		r.folder = filepath.Join(r.folder, words[1])
	}
	if filepath.Base(words[0]) != "gosalt" {
		return
	}
	name, flags, err := parseShown(words[1:])
	if errors.Is(err, pflag.ErrHelp) || !assert.NoError(r.t, err, "%s: %q", place, words) || !isLiteral || !worksOffline(name, flags) {
		return
	}
	run := exec.Command("gosalt", words[1:]...)
	run.Dir = r.project()
	// Without a node, apply is shown as a newcomer runs it: outside any project, on the built-in model.
	if name == "apply" && !flags.Changed("node") {
		run.Dir = r.t.TempDir()
		if isVisible(config.SaltDir) {
			r.t.Logf("%s: not run, since gosalt would read %s", place, config.SaltDir)
			return
		}
	}
	output, err := run.CombinedOutput()
	assert.NoError(r.t, err, "%s: %q\n%s", place, words, output)
	r.t.Logf("%s: ran %q", place, words)
}

// project returns the current folder, which is at first a new project with one commit.
func (r *docReader) project() string {
	if r.folder == "" {
		r.folder = filepath.Join(r.t.TempDir(), "project")
		require.NoError(r.t, formulas.WriteProject(r.folder))
		commit := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=test -c user.email=test@example.org commit -qm start")
		commit.Dir, commit.Env = r.folder, []string{"PATH=" + os.Getenv("PATH")}
		output, err := commit.CombinedOutput()
		require.NoError(r.t, err, "%s", output)
	}
	return r.folder
}

// parseShown returns the name and flags of a command line. It does not count arguments, which sentences leave out.
func parseShown(words []string) (string, *pflag.FlagSet, error) {
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	command, rest, err := root.Find(words)
	if err != nil {
		return "", nil, err
	}
	flags := command.Flags()
	switch command.Name() {
	case "call":
		flags = newSaltCall().flags
	case "salt", "salt-ssh", "salt-run":
		flags = masterProgram(command.Name()).newCall().flags
	case "reclass":
		flags = new(reclassCommand).flags()
	}
	flags.Usage = func() {}
	err = flags.Parse(rest)
	if _, isBare := errors.AsType[*pflag.ValueRequiredError](err); isBare {
		err = nil
	}
	if err == nil && command.HasSubCommands() && flags.NArg() > 0 {
		err = fmt.Errorf("%s has no command %s", command.CommandPath(), flags.Arg(0))
	}
	return command.Name(), flags, err
}

// worksOffline is true only of commands that leave this machine, and all others, alone.
func worksOffline(name string, flags *pflag.FlagSet) bool {
	switch name {
	case "apply":
		offline, _ := flags.GetBool("offline")
		return offline
	case "init":
		return filepath.IsLocal(flags.Arg(0))
	}
	return slices.Contains([]string{"pillar", "explain", "render", "validate", "test", "diff", "doc", "inventory", "reclass", "version", "bash", "zsh", "fish"}, name)
}

func TestParseShown(t *testing.T) {
	for line, isValid := range map[string]bool{
		"apply --test web": true, "apply --on": true, "call --out json test.ping": true, "heat resolve top.yaml -e env.yaml": true,
		"aply": false, "apply --dry-run": false, "apply --output yaml": false, "call --master salt": false, "heat check": false, "reclass --node a": false,
	} {
		_, _, err := parseShown(strings.Fields(line))
		assert.Equal(t, isValid, err == nil, "%s: %v", line, err)
	}
}

func TestDocsLinks(t *testing.T) {
	link, code := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile("`[^`]*`")
	for _, page := range docPages(t, "docs/reference/*.md", "docs/reference/*/*.md") {
		for _, line := range readPage(t, page) {
			if line.isCode {
				continue
			}
			for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(line.text, ""), -1) {
				target, anchor := page, found[2]
				if found[1] != "" {
					target = filepath.Join(filepath.Dir(page), found[1])
				}
				if assert.True(t, isVisible(target), "%s: no file %s", line.place, found[1]) && anchor != "" {
					assert.Contains(t, anchorsOf(t, target), anchor, line.place)
				}
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	dropped := regexp.MustCompile(`^#+ |[^\pL\pN _-]`)
	for _, line := range readPage(t, page) {
		if !line.isCode && strings.HasPrefix(line.text, "#") {
			anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(line.text), ""), " ", "-"))
		}
	}
	return anchors
}
