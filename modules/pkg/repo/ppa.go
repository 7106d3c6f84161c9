package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// ppa is an archive on Launchpad. Its login is USER:PASSWORD, for a private one.
type ppa struct{ owner, name, suite, login string }

// parsePPA reads OWNER/NAME in the spellings of add-apt-repository.
func parsePPA(text, login string) (ppa, error) {
	owner, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "ppa:"), "~"), "/")
	archive := ppa{owner: owner, name: cmp.Or(strings.TrimPrefix(name, "ubuntu/"), "ppa"), login: login}
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789+-."
	for _, word := range []string{archive.owner, archive.name} {
		if word == "" || word[0] == '.' || strings.Trim(strings.ToLower(word), allowed) != "" {
			return ppa{}, fmt.Errorf("%q is not the name of a PPA, which reads OWNER/NAME", text)
		}
	}
	if login != "" && (!strings.Contains(login, ":") || strings.ContainsAny(login, " \t\r\n\"")) {
		return ppa{}, errors.New("ppa_auth reads USER:PASSWORD, without spaces or quotes")
	}
	return archive, nil
}

// givenPPA returns the PPA as written, or "".
func (n Named) givenPPA() string {
	if n.PPA == "" && strings.HasPrefix(n.Name, "ppa:") {
		return n.Name
	}
	return n.PPA
}

// archive returns the PPA that is meant on this machine, or nil. Formulas give ppa beside a deb line for Debian.
func (n Named) archive(env *minion.Env, suite string) (*ppa, error) {
	if n.givenPPA() == "" {
		return nil, nil
	}
	archive, err := parsePPA(n.givenPPA(), n.PPAAuth)
	if err != nil {
		return nil, err
	}
	series := ubuntuSeries(env)
	if _, err := n.source(); series == "" && err == nil {
		return nil, nil
	}
	archive.suite = cmp.Or(suite, series)
	if archive.suite == "" {
		return nil, fmt.Errorf("%w; to use %s here, give the Ubuntu release as dist", errNotUbuntu, n.givenPPA())
	}
	return &archive, nil
}

var errNotUbuntu = errors.New("PPAs are built for Ubuntu")

// ubuntuSeries returns the code name of the Ubuntu that the machine is or rests on, as Mint does, or "".
func ubuntuSeries(env *minion.Env) string {
	if env.Grains.Field("os") == value.Str("Ubuntu") {
		return value.Text(env.Grains.Field("oscodename"))
	}
	release, _ := host.ReadFile(env.View(), "/etc/os-release")
	_, rest, _ := strings.Cut(string(release), "\nUBUNTU_CODENAME=")
	series, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(series, "\"' \r")
}

func (p ppa) String() string { return p.owner + "/" + p.name }

// The names of its files are add-apt-repository's. apt skips one with a plus.
func (p ppa) stem() string {
	return regexp.MustCompile(`[.+]+`).ReplaceAllString(strings.ToLower(p.owner+"-ubuntu-"+p.name), "_")
}

func (p ppa) listFile() host.Path { return (mainList + ".d").Join(p.stem() + "-" + p.suite + ".list") }
func (p ppa) keyFile() host.Path  { return host.Path("/etc/apt/keyrings").Join(p.stem() + ".gpg") }

func (p ppa) loginFile() host.Path {
	return host.Path("/etc/apt/auth.conf.d").Join(p.stem() + ".conf")
}

// location is the archive's URL without its scheme.
func (p ppa) location() string {
	location := "ppa.launchpadcontent.net/" + p.String() + "/ubuntu"
	if p.login != "" {
		return "private-" + location
	}
	return location
}

// serves reports whether a source is of this archive, under any of the addresses that Launchpad has had.
func (p ppa) serves(s source) bool {
	_, location, _ := strings.Cut(strings.TrimRight(s.uri, "/"), "://")
	location = strings.TrimPrefix(location[strings.LastIndex(location, "@")+1:], "private-")
	location = strings.Replace(location, "launchpadcontent.net/", "launchpad.net/", 1)
	return s.suite == p.suite && location == "ppa.launchpad.net/"+p.String()+"/ubuntu"
}

// sourcesOfPPA returns the active ones first, and among those the ones for binaries.
func (e *Edits) sourcesOfPPA(archive ppa) ([]located, error) {
	index, err := e.index()
	var found []located
	for _, known := range index {
		if archive.serves(known[0].source) {
			found = append(found, known...)
		}
	}
	slices.SortFunc(found, func(a, b located) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.file.path, b.file.path), cmp.Compare(a.uri, b.uri))
	})
	return found, err
}

func (s source) rank() string { return fmt.Sprint(s.disabled, s.kind) }

// putPPA keeps the address and the key of an archive that is there already, whoever added it.
func (e *Edits) putPPA(ctx context.Context, env *minion.Env, r Repository, archive ppa) error {
	known, err := e.sourcesOfPPA(archive)
	if err != nil {
		return err
	}
	line := source{kind: "deb", uri: "https://" + archive.location(), suite: archive.suite, components: []string{"main"}}
	line.setOption("signed-by", cmp.Or(r.SignedBy, string(archive.keyFile())))
	inline := len(known) > 0 && strings.Contains(known[0].uri, "@")
	switch {
	case inline && archive.login != "" && !strings.Contains(known[0].uri, "//"+archive.login+"@"):
		if err := e.dropSources(known); err != nil {
			return err
		}
		known = nil
		inline = false
	case len(known) > 0:
		line.uri = known[0].uri
		line.options = known[0].options
		line.components = known[0].components
	}
	wanted, err := r.shape(line)
	if err != nil {
		return err
	}
	r.File = cmp.Or(r.File, archive.listFile())
	if err := e.place(r, wanted); err != nil || wanted.disabled {
		return err
	}
	if archive.login != "" && !inline {
		if err := e.putLogin(archive, wanted); err != nil {
			return err
		}
	}
	if _, named := keyFile(wanted); !named && len(known) > 0 && !known[0].disabled {
		return nil
	}
	return e.putPPAKey(ctx, env, r.Signing, archive, wanted)
}

// putLogin keeps the password out of the source, which every user can read.
func (e *Edits) putLogin(archive ppa, s source) error {
	file, err := e.open(archive.loginFile())
	if err != nil {
		return err
	}
	user, password, _ := strings.Cut(archive.login, ":")
	file.private = true
	file.text = fmt.Sprintf("machine %s login %s password %s\n", strings.TrimPrefix(s.uri, "https://"), user, password)
	return nil
}

// putPPAKey takes the key of a public archive from Launchpad, whatever keyid and keyserver say, as Salt does.
func (e *Edits) putPPAKey(ctx context.Context, env *minion.Env, signing Signing, archive ppa, s source) error {
	switch {
	case archive.login != "" && !signing.suppliesKey():
		return fmt.Errorf("the private PPA %s needs a keyid, key_url or key_text", archive)
	case archive.login != "", signing.KeyURL+signing.KeyText != "":
		signing.Keyserver = cmp.Or(signing.Keyserver, "hkps://keyserver.ubuntu.com")
		return e.putKey(ctx, env, s, signing)
	}
	path, named := keyFile(s)
	file, err := e.open(path)
	if err != nil || file.text != "" || !named && !e.Any() {
		return err
	}
	keys, err := archive.keys(ctx, env)
	if errors.Is(err, host.ErrDeferred) {
		return nil
	}
	if err != nil {
		return err
	}
	file.text = keys.encode(path.Base())
	e.Keys = append(e.Keys, path)
	return nil
}

func (p ppa) keys(ctx context.Context, env *minion.Env) (keyring, error) {
	url := "https://api.launchpad.net/devel/~" + p.owner + "/+archive/ubuntu/" + p.name + "?ws.op=getSigningKeyData"
	content, err := env.View().Download(ctx, host.Download{URL: url})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no public PPA %s on Launchpad; a private one needs ppa_auth", p)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot ask Launchpad for the key of %s: %w", p, err)
	}
	answer, err := readKeys(content, "Launchpad's answer")
	if err != nil {
		return nil, err
	}
	var armored string
	_ = json.Unmarshal([]byte(answer), &armored) // anything else is no key either
	return someKeys("what Launchpad has for "+p.String(), armored)
}

func (e *Edits) dropSources(sources []located) error {
	for _, old := range sources {
		file, err := e.open(old.file.path)
		if err != nil {
			return err
		}
		file.drop(old.source)
	}
	return nil
}

// dropPPA removes the archive's sources, those of deb-src too, and its login.
func (e *Edits) dropPPA(ctx context.Context, r Removal, archive ppa) error {
	known, err := e.sourcesOfPPA(archive)
	if err != nil || len(known) == 0 {
		return err
	}
	if err := e.dropSources(known); err != nil {
		return err
	}
	login, err := e.open(archive.loginFile())
	if err == nil {
		login.text = ""
	}
	ids := r.KeyIDs
	if r.KeyIDPPA {
		ids, err = e.keyIDsOf(ctx, archive, known[0].source)
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	return e.dropKeys(known[0].source, ids)
}

// keyIDsOf asks Launchpad only if no file is named after the archive, since it is often gone from there.
func (e *Edits) keyIDsOf(ctx context.Context, archive ppa, s source) (ids []KeyID, err error) {
	files, err := e.keyFiles(s)
	if err != nil {
		return nil, err
	}
	var keys keyring
	for _, file := range files {
		if file.path.Base() == archive.keyFile().Base() {
			keys, _ = parseKeyring(file.text)
		}
	}
	if len(keys) == 0 {
		keys, err = archive.keys(ctx, e.env)
	}
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		return nil, err
	}
	for _, one := range keys {
		if one.fingerprint != "" {
			ids = append(ids, KeyID(one.fingerprint))
		}
	}
	return ids, nil
}
