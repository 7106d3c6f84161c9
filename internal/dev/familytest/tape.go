package familytest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/host"
)

// tape is what the programs and servers of a scenario answered.
type tape struct {
	// Start holds the watched files as the set-up left them.
	Start files `json:"start,omitempty"`
	// Replies lists the answers to a request in order. The last stands for any further ones.
	Replies map[string][]reply `json:"replies"`

	watched []host.Path
	varying []*regexp.Regexp
	step    string
	// effects counts the commands and requests of the step that may have changed something.
	effects int
}

type reply struct {
	Status int    `json:"status,omitempty"`
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	// Binary stands in for a Stdout that is no text.
	Binary []byte `json:"binary,omitempty"`
	Error  string `json:"error,omitempty"`
	// Missing marks an error that matches fs.ErrNotExist.
	Missing bool `json:"missing,omitempty"`
	// Files are the watched ones that the command changed.
	Files files `json:"files,omitempty"`
}

func newTape(s *scenario) *tape {
	return &tape{Replies: map[string][]reply{}, watched: s.watched, varying: s.varying}
}

func (t *tape) begin(step string) {
	t.step = step
	t.effects = 0
}

// key names a request by its step, the effects before it, and its words.
func (t *tape) key(words ...string) string {
	request := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
	for _, varying := range t.varying {
		request = varying.ReplaceAllString(request, "*")
	}
	return fmt.Sprintf("%s, after %d: %s", t.step, t.effects, strings.ToValidUTF8(request, "?"))
}

func (t *tape) commandKey(command host.Command) string {
	return t.key(slices.Concat([]string{command.User, string(command.Dir)}, command.Argv, []string{command.Stdin})...)
}

func (t *tape) requestKey(request host.Request) string {
	return t.key(request.Method, request.URL, string(request.Body))
}

func newReply(status int, output, stderr string, err error) reply {
	answer := reply{Status: status, Stdout: output, Stderr: stderr, Missing: errors.Is(err, fs.ErrNotExist)}
	if !utf8.ValidString(output) {
		answer.Stdout = ""
		answer.Binary = []byte(output)
	}
	if err != nil {
		answer.Error = err.Error()
	}
	return answer
}

func (r reply) output() string { return r.Stdout + string(r.Binary) }

func (r reply) err() error {
	switch {
	case r.Missing:
		return host.Missing("%s", r.Error)
	case r.Error == host.ErrTimeout.Error():
		return host.ErrTimeout
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

// files maps paths to what they hold, or to nil if they are gone.
type files map[host.Path]*file

type file struct {
	Text   string    `json:"text,omitempty"`
	Target string    `json:"target,omitempty"`
	Dir    bool      `json:"dir,omitempty"`
	Mode   host.Mode `json:"mode,omitempty"`
	UID    int       `json:"uid,omitempty"`
	GID    int       `json:"gid,omitempty"`
}

func (f files) put(h host.Host) error {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if err := f[path].put(h, path); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) put(h host.Host, path host.Path) error {
	if f == nil {
		return h.Remove(path)
	}
	if err := host.MakeDirs(h, path.Dir(), host.Attrs{}); err != nil {
		return err
	}
	attrs := host.Attrs{Mode: &f.Mode, UID: &f.UID, GID: &f.GID}
	switch {
	case f.Dir:
		return errors.Join(host.MakeDirs(h, path, attrs), h.SetAttrs(path, attrs))
	case f.Target != "":
		return h.PutSymlink(path, f.Target, attrs)
	}
	return h.PutFile(path, host.Bytes(f.Text), attrs)
}

// recorder is a test node's real machine, whose replies go onto a tape.
type recorder struct {
	host.Host
	tape *tape
	seen files
}

func (r *recorder) keep(key string, answer reply) {
	r.tape.Replies[key] = append(r.tape.Replies[key], answer)
}

func (r *recorder) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	result, err := r.Host.Probe(ctx, command)
	r.keep(r.tape.commandKey(command), newReply(result.Status, result.Stdout, result.Stderr, err))
	return result, err
}

func (r *recorder) Run(ctx context.Context, command host.Command) (host.Result, error) {
	r.changedFiles() // gosalt's own writes are replayed by gosalt
	result, err := r.Host.Run(ctx, command)
	answer := newReply(result.Status, result.Stdout, result.Stderr, err)
	answer.Files = r.changedFiles()
	r.keep(r.tape.commandKey(command), answer)
	r.tape.effects++
	return result, err
}

func (r *recorder) Query(ctx context.Context, request host.Request) (host.Response, error) {
	response, err := r.Host.Query(ctx, request)
	r.keep(r.tape.requestKey(request), newReply(response.Status, string(response.Body), "", err))
	return response, err
}

func (r *recorder) Send(ctx context.Context, request host.Request) (host.Response, error) {
	response, err := r.Host.Send(ctx, request)
	r.keep(r.tape.requestKey(request), newReply(response.Status, string(response.Body), "", err))
	r.tape.effects++
	return response, err
}

func (r *recorder) Download(ctx context.Context, download host.Download) (host.Content, error) {
	content, err := r.Host.Download(ctx, download)
	var data []byte
	if err == nil {
		data, err = host.ReadAll(content)
	}
	r.keep(r.tape.key("download", download.URL), newReply(0, string(data), "", err))
	return content, err
}

// changedFiles returns the watched files that differ from the last look. It keeps no content that is no text.
func (r *recorder) changedFiles() files {
	now := files{}
	for _, top := range r.tape.watched {
		members, _ := host.Tree(r.Host, top, -1)
		if info, err := r.Lstat(top); err == nil {
			members = append(members, host.Member{Path: top, Info: info})
		}
		for _, member := range members {
			found := &file{Target: member.Target, Dir: member.Kind == host.Dir, Mode: member.Mode, UID: member.UID, GID: member.GID}
			if text, _ := host.ReadFile(r.Host, member.Path); member.Kind == host.File && utf8.Valid(text) {
				found.Text = string(text)
			}
			now[member.Path] = found
		}
	}
	changed := files{}
	for path := range r.seen {
		changed[path] = nil
	}
	maps.Copy(changed, now)
	maps.DeleteFunc(changed, func(path host.Path, found *file) bool {
		return found != nil && r.seen[path] != nil && *found == *r.seen[path]
	})
	r.seen = now
	return changed
}
