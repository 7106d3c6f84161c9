package gpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/pgp"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// Place holds the arguments that say whose keys are meant.
type Place struct {
	User    string    `salt:"user" doc:"Whose keys they are; gpg runs as this user. The name salt stands for the setting gpg_keydir."`
	Home    host.Path `salt:"gnupghome" doc:"GnuPG's directory; by default .gnupg in the user's home or, without a user, GNUPGHOME."`
	Keyring string    `salt:"keyring" doc:"A file of keys, in place of the directory's own."`
}

// Ring is a Place that has been found on a machine.
type Ring struct {
	// owner is nil for the user that gosalt runs as.
	owner *host.User
	home  host.Path
	// File is empty for the home's own keyring.
	File  host.Path
	usual bool
}

// Open fails for a user that does not exist.
func (p Place) Open(env *minion.Env) (Ring, error) {
	ring := Ring{home: p.Home, usual: p == Place{}}
	home := string(p.Home)
	switch p.User {
	case "":
		found, err := pgp.HomeOr(env.View(), p.Home)
		if err != nil {
			return Ring{}, err
		}
		home = string(found)
	case "salt":
		home = cmp.Or(home, env.Config.GPGDir())
	default:
		user, err := env.View().User(p.User)
		if errors.Is(err, fs.ErrNotExist) {
			err = host.Lacks(host.Thing{Kind: host.UserThing, Name: p.User}, "User %s does not exist", p.User)
		}
		if err != nil {
			return Ring{}, err
		}
		ring.owner = &user
		home = cmp.Or(home, user.Home+"/.gnupg")
	}
	var err error
	if ring.home, err = host.ParsePath(home); err != nil {
		return Ring{}, err
	}
	if path.IsAbs(p.Keyring) {
		ring.File = host.Path(path.Clean(p.Keyring))
	} else if p.Keyring != "" {
		ring.File = ring.home.Join(p.Keyring)
	}
	return ring, nil
}

// Records are the keys, by their long IDs.
func (r Ring) Records() record.Kind[Key] {
	kind := record.Kind[Key]{Name: "GPG key", List: r.list}
	if !r.usual {
		kind.Place = string(cmp.Or(r.File, r.home))
	}
	return kind
}

func (r Ring) keyring() pgp.Keyring {
	keyring := pgp.Keyring{Home: r.home, File: string(r.File)}
	if r.owner != nil {
		keyring.User = r.owner.Name
	}
	return keyring
}

func (r Ring) list(ctx context.Context, env *minion.Env) (map[string]Key, error) {
	packets, err := r.keyring().Packets(ctx, env.View())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	keys, err := r.describe(ctx, env.View(), packets)
	if err != nil {
		return nil, err
	}
	byID := map[string]Key{}
	for _, key := range keys {
		byID[key.ID] = key
	}
	return byID, nil
}

// describe has gpg read keys from its input. Listing them in place would create whatever file is missing, also
// in a preview, and would not see a keyring that the preview has written.
func (r Ring) describe(ctx context.Context, view host.View, data []byte) ([]Key, error) {
	if len(data) == 0 {
		return nil, nil
	}
	words := []string{"--no-options", "--no-keyring", "--no-autostart", "--no-auto-check-trustdb", "--lock-never"}
	if !sysconf.Exists(view, r.home.Join("trustdb.gpg")) {
		words = append(words, "--trust-model", "always", "--no-expensive-trust-checks")
	}
	command := r.bare(append(words, "--with-colons", "--with-keygrip", "--show-keys")...)
	command.Stdin = string(data)
	listing, err := tool.Ask(ctx, view, command)
	if err != nil {
		return nil, err
	}
	isSecret := func(grip string) bool { return sysconf.Exists(view, r.home.Join("private-keys-v1.d/"+grip+".key")) }
	return parseKeys(listing, isSecret), nil
}

func (r Ring) bare(words ...string) host.Command {
	command := tool.Command(slices.Concat([]string{"gpg", "--homedir", string(r.home), "--batch", "--no-tty"}, words)...)
	command.User = r.keyring().User
	return command
}

func (r Ring) command(words ...string) host.Command {
	if r.File == "" {
		return r.bare(words...)
	}
	return r.bare(append([]string{"--no-default-keyring", "--keyring", string(r.File)}, words...)...)
}

// All returns the keys, the oldest first.
func (r Ring) All(ctx context.Context, env *minion.Env) ([]Key, error) {
	all, err := r.Records().All(ctx, env)
	if err != nil {
		return nil, err
	}
	return r.withForeseenTrust(env.View(), sorted(all)), nil
}

// trustIn is the record of the trust in a key, which all the keyrings of a home share.
func (r Ring) trustIn(key Key) host.Thing {
	return host.Thing{Kind: "GPG trust", Name: key.ID, Place: string(r.home)}
}

func (r Ring) foreseeTrust(h host.Host, key Key, trust Trust) {
	if !h.RunMode().IsReal() {
		h.Foresee(r.trustIn(key), []byte(strconv.Quote(string(trust))))
	}
}

func (r Ring) withForeseenTrust(view host.View, keys []Key) []Key {
	for i, key := range keys {
		if data, known := view.Recall(r.trustIn(key)); known {
			keys[i].Trust = Trust(strings.Trim(string(data), `"`))
		}
	}
	return keys
}

// Find returns nil if there is no such key.
func (r Ring) Find(ctx context.Context, env *minion.Env, id ID) (*Key, error) {
	all, err := r.All(ctx, env)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(key Key) bool { return !key.is(id) })
	if len(all) > 1 {
		return nil, fmt.Errorf("%d keys end in %s; name one by its fingerprint", len(all), id)
	}
	if len(all) == 0 {
		return nil, nil
	}
	return &all[0], nil
}

// is goes by the long ID for a key of a simulation, whose fingerprint may be unknown.
func (k Key) is(id ID) bool {
	if k.Fingerprint != "" {
		return id.fits(k.Fingerprint)
	}
	return id.fits(k.ID) || ID(k.ID).fits(id.digits())
}

// checkKeyring refuses a keyring that gpg would ignore, to act on the home's own keys in its place.
func (r Ring) checkKeyring(view host.FileView) error {
	if r.File == "" {
		return nil
	}
	settings := r.home.Join("common.conf")
	text, _ := host.ReadFile(view, settings) // most homes have none
	for line := range strings.Lines(string(text)) {
		if strings.TrimSpace(line) == "use-keyboxd" {
			return fmt.Errorf("gpg would ignore the keyring %s, since %s has use-keyboxd; give another gnupghome", r.File, settings)
		}
	}
	return nil
}

// prepare makes the home and the keyring. An empty file gets the format that apt and gpgv read too.
func (r Ring) prepare(h host.Host) error {
	if _, found := host.Which(h, "gpg"); !found && !h.RunMode().IsOffline() {
		return host.Missing("the program gpg is not installed")
	}
	if err := r.checkKeyring(h); err != nil {
		return err
	}
	attrs := host.Attrs{Mode: new(host.Mode(0o700))}
	if uid, _ := h.Self(); uid == 0 && r.owner != nil {
		attrs.UID = &r.owner.UID
		attrs.GID = &r.owner.GID
	}
	if !sysconf.Exists(h, r.home) {
		if err := errors.Join(host.MakeDirs(h, r.home.Dir(), host.Attrs{}), h.PutDir(r.home, attrs)); err != nil {
			return err
		}
	}
	if r.File == "" || strings.HasSuffix(string(r.File), ".kbx") || sysconf.Exists(h, r.File) {
		return errors.Join(host.CheckLinks(h, r.home), host.CheckLinks(h, cmp.Or(r.File, r.home)))
	}
	attrs.Mode = new(host.Mode(0o644))
	return h.PutFile(r.File, host.Bytes{}, attrs)
}

// change runs gpg, after which the keys are as wanted. It returns what gpg printed, or nothing on a simulated host.
func (r Ring) change(ctx context.Context, h host.Host, wanted map[string]*Key, command host.Command) (string, error) {
	if err := r.prepare(h); err != nil {
		return "", err
	}
	r.keep(ctx, h)
	var output string
	err := r.Records().Become(ctx, h, wanted, func(ctx context.Context, h host.Host) (err error) {
		output, err = tool.Run(ctx, h, command)
		return err
	})
	return output, err
}

// keep names what gpg writes, for gosalt undo.
func (r Ring) keep(ctx context.Context, h host.Host) {
	written := []host.Path{r.home}
	if r.File != "" {
		written = append(written, r.File, r.File+"~")
	}
	host.KeepPaths(ctx, h, written...)
}
