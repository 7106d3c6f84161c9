// Package remotes turns Salt's gitfs_remotes and git pillar into roots: it reads their settings, and says which
// commit of which remote serves an environment.
package remotes

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/source/gitfs"
	"gosalt/internal/value"
)

// remote is what the two kinds have in common.
type remote struct {
	Base        string   `salt:"base" default:"master"`
	Root        string   `salt:"root"`
	Mountpoint  string   `salt:"mountpoint"`
	Fallback    string   `salt:"fallback"`
	AllSaltenvs string   `salt:"all_saltenvs"`
	RefTypes    []string `salt:"ref_types"`
	Refspecs    []string `salt:"refspecs"`

	Key          string `salt:"privkey"`
	Passphrase   string `salt:"passphrase"`
	User         string `salt:"user"`
	Password     string `salt:"password"`
	InsecureAuth bool   `salt:"insecure_auth"`
	SSLVerify    bool   `salt:"ssl_verify" default:"true"`

	_ args.Inert `salt:"name|pubkey|update_interval"`
}

// place is where a remote is written, and where it lies.
type place struct {
	origin gitfs.Origin
	pos    diag.Pos
	// own are the options that are written with it.
	own *value.Dict
}

// blame names the remote. Its line is not shown, since that may hold a password.
func (p place) blame(err error) error {
	return diag.Each(err, func(fault *diag.Error) {
		fault.Cause = fmt.Errorf("the git remote %s: %w", p.origin.URL, fault.Cause)
		fault.Pos = fault.Pos.Or(p.pos)
		fault.Excerpt = "- " + p.origin.URL
	})
}

// entriesOf returns each item of a list of remotes as its text and its options.
func entriesOf(given value.Entry) ([]value.Entry, error) {
	if value.IsNone(given.Value) {
		return nil, nil
	}
	list, isList := given.Value.(*value.List)
	if !isList {
		return nil, hidden(given.Pos, args.Mismatch("a list of remotes", given.Value))
	}
	var entries []value.Entry
	for i, item := range list.Items {
		entry := value.Entry{Key: item, Value: value.None, Pos: list.Pos(i).Or(given.Pos)}
		if withOptions, ok := item.(*value.Dict); ok && withOptions.Len() == 1 {
			entry = withOptions.Entries()[0]
		}
		if text, isText := entry.Key.(value.Str); !isText || strings.TrimSpace(string(text)) == "" {
			return nil, hidden(entry.Pos, errors.New("a remote is a URL, or a URL with a colon and an indented list of options"))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func hidden(pos diag.Pos, err error) error {
	return &diag.Error{Pos: pos, Cause: err, Excerpt: "..."}
}

// read fills target, in which r is embedded, from the settings with a prefix and then from the remote's own options.
func (r *remote) read(target any, address string, written value.Entry, prefix string, settings *config.Config) (place, error) {
	at := place{pos: written.Pos}
	var login *url.Userinfo
	at.origin.URL, login = cutLogin(address)
	var err error
	at.own, err = config.Repack(written.Value)
	if err != nil {
		return at, at.blame(err)
	}
	options := value.NewDict()
	for _, parameter := range args.Parameters(target) {
		for _, name := range parameter.Names {
			// The environments of gitfs_saltenv are merged with a remote's own.
			if entry := settings.Opts.Entry(value.Str(prefix + name)); entry.Value != nil && name != "saltenv" {
				options.Put(value.Entry{Key: value.Str(name), Value: entry.Value, Pos: entry.Pos})
			}
		}
	}
	for _, entry := range at.own.Entries() {
		options.Put(entry)
	}
	for _, option := range options.Entries() {
		if strings.HasPrefix(value.Text(option.Value), "sdb://") {
			return at, at.blame(diag.Errorf(option.Pos, "an sdb:// value for %s is %w; keep a login in git's credential helper",
				value.Text(option.Key), args.ErrUnsupported))
		}
	}
	if err := args.Bind(target, value.Args{Keywords: options}); err != nil {
		return at, at.blame(err)
	}
	err = cmp.Or(r.check(), r.logIn(&at.origin, login, settings))
	return at, at.blame(err)
}

// cutLogin takes the user and password out of an HTTP URL. That needs no URL which parses, so a faulty one leaks none.
func cutLogin(address string) (string, *url.Userinfo) {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	end := strings.LastIndex(authority, "@")
	if end < 0 || scheme != "http" && scheme != "https" {
		return address, nil
	}
	unescape := func(text string) string {
		plain, _ := url.PathUnescape(text)
		return cmp.Or(plain, text)
	}
	user, password, _ := strings.Cut(authority[:end], ":")
	return scheme + "://" + rest[end+1:], url.UserPassword(unescape(user), unescape(password))
}

func (r *remote) check() error {
	allTypes := []string{"branch", "tag", "sha"}
	if len(r.RefTypes) == 0 {
		r.RefTypes = allTypes
	}
	for _, kind := range r.RefTypes {
		if !slices.Contains(allTypes, kind) {
			return fmt.Errorf("ref_types has %q; use branch, tag or sha", kind)
		}
	}
	for _, refspec := range r.Refspecs {
		if from := strings.TrimPrefix(refspec, "+"); !strings.HasPrefix(from, "refs/heads/*:") && !strings.HasPrefix(from, "refs/tags/*:") {
			return fmt.Errorf("the refspec %s is %w, which fetches all branches and tags", refspec, args.ErrUnsupported)
		}
	}
	return nil
}

// logIn completes an origin.
func (r *remote) logIn(origin *gitfs.Origin, inURL *url.Userinfo, settings *config.Config) error {
	origin.SkipVerify = !r.SSLVerify
	isPlain := strings.HasPrefix(origin.URL, "http://")
	switch {
	case strings.HasPrefix(origin.URL, "-"):
		return errors.New("that is no URL")
	case !strings.Contains(origin.URL, ":"):
		origin.URL = settings.Locate(origin.URL)
	case !isPlain && !strings.HasPrefix(origin.URL, "https://"):
		// A key with a passphrase serves through the agent, which ssh tries for it.
		if r.Key != "" {
			origin.Key = settings.Locate(r.Key)
		}
	case inURL != nil:
		origin.User = inURL.Username()
		origin.Password, _ = inURL.Password()
		origin.Password = cmp.Or(origin.Password, r.Password)
	case isPlain && r.User != "" && !r.InsecureAuth:
		return errors.New("the password would be sent in the clear; use https, or set insecure_auth: true")
	default:
		origin.User = r.User
		origin.Password = r.Password
	}
	return nil
}

// label stands for a ref of the remote in messages, as in nginx-formula@master.
func (p place) label(ref string) string {
	name := path.Base(strings.ReplaceAll(p.origin.URL, ":", "/"))
	return strings.TrimSuffix(name, ".git") + "@" + ref
}
