// Package debconf reads and sets the answers to the questions that Debian's packages ask.
package debconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cp"
)

// Functions lists the family.
func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Show]("debconf.show", "Lists a package's questions, each with its type and answer."),
		modules.Define[Set]("debconf.set", "Answers one question."),
		modules.Define[SetFile]("debconf.set_file", "Loads a file of answers in the format of debconf-set-selections."),
		modules.Define[SetFile]("debconf.set_template", "Renders a file of answers, and loads it."),
	}
}

// Selection is an answer, as one line of debconf-set-selections has it.
type Selection struct{ Owner, Question, Type, Value string }

// Check refuses what would not stay one line of four fields. The error never holds the value.
func (s Selection) Check() error {
	if len(strings.Fields(s.Owner+" "+s.Question+" "+s.Type)) != 3 || strings.ContainsAny(s.Owner+s.Question+s.Type, " \t\r\n#") {
		return fmt.Errorf("the package, question and type of %q must be one word each", s.Question)
	}
	if strings.ContainsAny(s.Value, "\r\n") || strings.HasSuffix(s.Value, `\`) {
		return fmt.Errorf("the answer to %s cannot hold a line break or end in a backslash", s.Question)
	}
	return nil
}

// Parse reads the format of debconf-set-selections(1).
func Parse(text string) (selections []Selection, err error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		start, line := i+1, lines[i]
		for ; strings.HasSuffix(line, `\`) && i+1 < len(lines); i++ {
			line = line[:len(line)-1] + strings.TrimLeft(lines[i+1], " \t")
		}
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var words [3]string
		for w := range words {
			line = strings.TrimLeft(line, " \t")
			end := strings.IndexAny(line+" ", " \t")
			words[w], line = line[:end], line[min(end+1, len(line)):]
		}
		if words[2] == "" {
			return nil, fmt.Errorf("line %d: expected a package, a question, a type and an answer", start)
		}
		selections = append(selections, Selection{words[0], words[1], words[2], line})
	}
	return selections, nil
}

// Answers is debconf's database, by question.
type Answers map[string]deb822.Paragraph

// Read reads the database's files, which takes no process and no debconf-utils.
func Read(env *minion.Env) (Answers, error) {
	return minion.Look(env, func(view host.View) (Answers, error) { return read(view, "config.dat", "passwords.dat") })
}

func read(files host.FileView, names ...string) (Answers, error) {
	answers := Answers{}
	for _, name := range names {
		text, err := host.ReadFile(files, host.Path("/var/cache/debconf").Join(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		for paragraph := range deb822.Paragraphs(string(text)) {
			answers[paragraph.Get("Name")] = paragraph
		}
	}
	return answers, nil
}

func owns(owner string, answer deb822.Paragraph) bool {
	return slices.Contains(strings.Split(answer.Get("Owners"), ", "), owner)
}

// Has reports whether loading the selection would change nothing.
func (a Answers) Has(selection Selection) bool {
	answer := a[selection.Question]
	if selection.Type == "seen" {
		return strings.Contains(answer.Get("Flags"), "seen") == (selection.Value == "true")
	}
	return owns(selection.Owner, answer) && answer.Get("Value") == strings.TrimSpace(selection.Value)
}

// Load sets answers. They travel on standard input, since some are passwords.
func Load(ctx context.Context, h host.Host, selections []Selection) error {
	var input strings.Builder
	for _, s := range selections {
		if err := s.Check(); err != nil {
			return err
		}
		fmt.Fprintln(&input, s.Owner, s.Question, s.Type, s.Value)
	}
	result, err := h.Run(ctx, host.Command{Argv: []string{"debconf-set-selections"}, Stdin: input.String()})
	// It skips a line that it cannot use with a warning, and succeeds.
	if err == nil && (result.Status != 0 || strings.Contains(result.Stderr, "skipping line")) {
		err = fmt.Errorf("debconf-set-selections: %s", strings.TrimSpace(result.Stderr))
	}
	return err
}

// Show is debconf.show.
type Show struct {
	Name string `salt:"name,required" doc:"The package."`
}

func (s Show) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := Read(env.On(h))
	if err != nil {
		return nil, err
	}
	templates, err := read(h, "templates.dat")
	listed := value.NewList()
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		answer := answers[question]
		template := templates[answer.Get("Template")]
		if kind := template.Get("Type"); owns(s.Name, answer) && kind != "text" && kind != "title" {
			listed.Append(value.Strings([]string{question, kind, cmp.Or(answer.Get("Value"), template.Get("Default"))}))
		}
	}
	if listed.Len() == 0 {
		return value.None, err
	}
	return listed, err
}

// Set is debconf.set.
type Set struct {
	Package  string   `salt:"package,required" doc:"The package that asks."`
	Question string   `salt:"question,required" doc:"The question's name."`
	Type     string   `salt:"type,required" doc:"Its type, such as string, boolean, select or password."`
	Value    string   `salt:"value,required" doc:"The answer."`
	More     []string `salt:"extra,rest" doc:"Further words of the answer."`
}

func (s Set) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	answer := strings.Join(append([]string{s.Value}, s.More...), " ")
	if s.Type == "boolean" {
		answer = strings.ToLower(answer)
	}
	return value.Bool(true), Load(ctx, h, []Selection{{s.Package, s.Question, s.Type, answer}})
}

// SetFile is debconf.set_file and debconf.set_template.
type SetFile struct {
	Path string `salt:"path,required" doc:"The URL or path of the file."`
	cp.Templating
	Saltenv string `salt:"saltenv" doc:"The environment that a salt:// URL is looked up in."`
}

// Selections fetches, renders and reads the file.
func (s SetFile) Selections(ctx context.Context, env *minion.Env) ([]Selection, error) {
	file, err := cp.Locate(env.In(s.Saltenv), s.Path)
	if err != nil {
		return nil, err
	}
	content, err := s.Render(ctx, file, nil)
	if err != nil {
		return nil, err
	}
	text, err := host.ReadAll(content)
	if err != nil {
		return nil, err
	}
	selections, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return selections, nil
}

func (s SetFile) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	selections, err := s.Selections(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Bool(true), Load(ctx, h, selections)
}
