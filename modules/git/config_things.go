package git

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// Things returns a key as the journal keeps it, unless its name holds a password. The place is the
// repository, or ~USER/.gitconfig.
func (c Config) Things(key Key) []host.Thing {
	if Redact(string(key)) != string(key) {
		return nil
	}
	return []host.Thing{{Kind: settingKind, Name: key.canonical(), Place: c.writtenPlace()}}
}

const globalFile = "/.gitconfig"

func (c Config) writtenPlace() string {
	if c.Global {
		return "~" + c.User + globalFile
	}
	return string(c.Repo)
}

// MayHold reports whether a thing can be one of these settings. Without a user, runas may yet name any.
func (c Config) MayHold(thing host.Thing) bool {
	anyUser := c.Global && c.User == "" && strings.HasPrefix(thing.Place, "~")
	return thing.Kind == settingKind && (anyUser || thing.Place == c.writtenPlace())
}

// HasSetting looks for one of Things.
func HasSetting(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	config, err := configAt(env.View(), thing.Place)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	values, err := config.Get(ctx, env, Key(thing.Name))
	return values != nil, err
}

func configAt(view host.View, place string) (Config, error) {
	if user, isGlobal := strings.CutPrefix(place, "~"); isGlobal {
		config := Config{Global: true, Account: Account{User: strings.TrimSuffix(user, globalFile)}}
		_, err := config.Place(view)
		return config, err
	}
	config := Config{Repo: host.Path(place)}
	if !IsRepository(view, config.Repo, false) && !IsRepository(view, config.Repo, true) {
		return Config{}, fs.ErrNotExist
	}
	// git reads a repository only for its owner.
	info, err := view.Stat(config.Repo)
	if err != nil {
		return Config{}, err
	}
	owner, _ := view.UserByID(info.UID) // without an account, git is asked as gosalt's own user
	config.User = owner.Name
	return config, nil
}
