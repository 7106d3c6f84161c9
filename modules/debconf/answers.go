package debconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

const database host.Path = "/var/cache/debconf"

// Answer is what debconf keeps under a question's name.
type Answer struct {
	Value  string   `json:"value"`
	Owners []string `json:"owners"`
	Seen   bool     `json:"seen"`
	// Type is known of passwords, and of what a simulation has set. Otherwise it is the template's.
	Type     string `json:"type,omitempty"`
	Template string `json:"template,omitempty"`
}

// Answers is debconf's database.
func Answers() record.Kind[Answer] {
	return record.Kind[Answer]{Name: "debconf answer", List: listAnswers}
}

// listAnswers reads the database's files, which takes no process and no debconf-utils.
func listAnswers(_ context.Context, env *minion.Env) (map[string]Answer, error) {
	answers := map[string]Answer{}
	for _, file := range []struct{ name, kind string }{{"config.dat", ""}, {"passwords.dat", "password"}} {
		paragraphs, err := read(env.View(), file.name)
		if err != nil {
			return nil, err
		}
		for question, paragraph := range paragraphs {
			answers[question] = Answer{
				Value:    paragraph.Get("Value"),
				Owners:   strings.Split(paragraph.Get("Owners"), ", "),
				Seen:     slices.Contains(strings.Split(paragraph.Get("Flags"), ", "), "seen"),
				Type:     file.kind,
				Template: paragraph.Get("Template"),
			}
		}
	}
	return answers, nil
}

// read takes a file that only root may read for empty.
func read(files host.FileView, name string) (map[string]deb822.Paragraph, error) {
	text, err := host.ReadFile(files, database.Join(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	paragraphs := map[string]deb822.Paragraph{}
	for paragraph := range deb822.Paragraphs(string(text)) {
		paragraphs[paragraph.Get("Name")] = paragraph
	}
	return paragraphs, nil
}

// Update is selections with what they make of the answers.
type Update struct {
	selections  []Selection
	old, wanted map[string]*Answer
}

// Prepare checks selections, and works out their effect. Of two for one question, the later holds.
func Prepare(ctx context.Context, env *minion.Env, selections []Selection) (*Update, error) {
	u := &Update{selections: selections, old: map[string]*Answer{}, wanted: map[string]*Answer{}}
	for _, s := range selections {
		if err := s.Check(); err != nil {
			return nil, err
		}
		if u.wanted[s.Question] == nil {
			found, err := Answers().Find(ctx, env, s.Question)
			if err != nil {
				return nil, err
			}
			if found == nil && s.Type == "seen" && !env.View().RunMode().IsOffline() {
				return nil, host.Missing("debconf has no question %s to mark as seen", s.Question)
			}
			u.old[s.Question] = cmp.Or(found, &Answer{})
			u.wanted[s.Question] = new(*u.old[s.Question])
		}
		u.wanted[s.Question].take(s)
	}
	return u, nil
}

func (a *Answer) take(s Selection) {
	if s.Type == "seen" {
		a.Seen = strings.TrimSpace(s.Value) == "true"
		return
	}
	a.Value = strings.TrimSpace(s.Value)
	a.Seen = true
	a.Type = s.Type
	if !slices.Contains(a.Owners, s.Owner) {
		a.Owners = slices.Concat(a.Owners, []string{s.Owner})
	}
}

// Changes maps the questions that would change to their answers, without the passwords. That a question
// becomes seen counts only where a selection says so.
func (u *Update) Changes() *value.Dict {
	changes := value.NewDict()
	for _, s := range u.selections {
		old := u.old[s.Question]
		wanted := u.wanted[s.Question]
		switch {
		case old.Value == wanted.Value && len(old.Owners) == len(wanted.Owners):
			if s.Type == "seen" && old.Seen != wanted.Seen {
				changes.With(s.Question, value.Str(fmt.Sprint(wanted.Seen)))
			}
		case old.Type == "password" || wanted.Type == "password":
			changes.With(s.Question, value.Str("(password hidden)"))
		default:
			changes.With(s.Question, value.Str(wanted.Value))
		}
	}
	return changes
}

// Load sets the answers. They travel on standard input, since some are passwords.
func (u *Update) Load(ctx context.Context, h host.Host) error {
	var input strings.Builder
	for _, s := range u.selections {
		fmt.Fprintln(&input, s.Owner, s.Question, s.Type, s.Value)
	}
	host.KeepWhole(ctx, h, database, "config.dat", "passwords.dat", "templates.dat")
	return Answers().Become(ctx, h, u.wanted, func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, host.Command{Argv: []string{"debconf-set-selections"}, Stdin: input.String()})
		return err
	})
}
