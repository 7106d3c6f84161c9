package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
)

// Identity holds the argument that opens a repository over SSH.
type Identity struct {
	Keys []string `salt:"identity" doc:"The path of a private key for SSH, or several to try."`

	_ args.Inert `salt:"saltenv"`
}

func (i Identity) equip(g Git) (Git, error) {
	if len(i.Keys) == 0 {
		return g, nil
	}
	ssh := []string{"ssh", "-o", "IdentitiesOnly=yes", "-o", "BatchMode=yes"}
	for _, key := range i.Keys {
		if strings.HasPrefix(key, "salt://") {
			return g, fmt.Errorf("an identity from salt:// is %w; put it in place with file.managed", args.ErrUnsupported)
		}
		if !strings.HasPrefix(key, "/") && !strings.HasPrefix(key, "~") {
			return g, fmt.Errorf("identity '%s' is not an absolute path", key)
		}
		ssh = append(ssh, "-i", key)
	}
	return g.With("GIT_SSH_COMMAND=" + shellwords.Join(ssh)), nil
}

// Access holds the arguments that open a remote repository.
type Access struct {
	Identity
	HTTPSUser     string `salt:"https_user" doc:"The user name for an https URL."`
	HTTPSPassword string `salt:"https_pass" doc:"Its password or token, which is not stored in the repository."`
}

// credentialHelper answers git from the environment, which unlike arguments other users cannot read.
const credentialHelper = `!f() { printf 'username=%s\npassword=%s\n' "$GOSALT_GIT_USER" "$GOSALT_GIT_PASSWORD"; }; f`

// Open returns the address without credentials, and a git that offers them to that server alone.
func (a Access) Open(g Git, address Word) (Git, string, error) {
	g, err := a.equip(g)
	secure := strings.HasPrefix(string(address), "https://")
	switch {
	case err != nil:
		return g, "", err
	case !secure && a.HTTPSUser+a.HTTPSPassword != "":
		return g, "", errors.New("https_user and https_pass need an https URL")
	case !secure && !strings.HasPrefix(string(address), "http://"):
		return g, string(address), nil
	}
	parsed, err := url.Parse(string(address))
	if err != nil {
		// The parser's own complaint can quote a password.
		return g, "", errors.New("the repository's URL is not valid")
	}
	password, _ := parsed.User.Password()
	password = cmp.Or(a.HTTPSPassword, password)
	user := cmp.Or(a.HTTPSUser, parsed.User.Username())
	if user+password == "" {
		return g, string(address), nil
	}
	if strings.ContainsAny(user+password, "\x00\r\n") {
		return g, "", errors.New("the repository's user and password cannot hold a line break")
	}
	// The empty value turns off the machine's own helpers, which might store the password.
	helper := "credential." + parsed.Scheme + "://" + parsed.Host + ".helper="
	g.Options = append(slices.Clip(g.Options), "-c", helper, "-c", helper+credentialHelper)
	g.Env = append(slices.Clip(g.Env), "GOSALT_GIT_USER="+user, "GOSALT_GIT_PASSWORD="+password)
	parsed.User = nil
	return g, parsed.String(), nil
}

func holdsSecret(env *minion.Env, text string) bool {
	_, address, _ := strings.Cut(text, "://")
	return env.Keyring.Secrets.Text(text) != text || strings.Contains(address, "?")
}

// concealed stands in git's arguments for a URL with a secret that no credential helper can supply.
const concealed = "gosalt://concealed"

// Conceal returns the word to give git for an address, and a git that knows it.
func (g Git) Conceal(env *minion.Env, address string) (Git, string) {
	if !strings.Contains(address, "://") || !holdsSecret(env, address) {
		return g, address
	}
	// The variable is how git hands -c on to its children. Before 2.31 it knows only the form 'KEY=VALUE'.
	between := "="
	if strings.Contains(address, "=") {
		between = "'='"
	}
	inherited, _ := host.Variable(env.View().Environ(), "GIT_CONFIG_PARAMETERS")
	rule := "'url." + strings.ReplaceAll(address, "'", `'\''`) + ".insteadof" + between + concealed + "'"
	return g.With("GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(inherited+" "+rule)), concealed
}

// reach is Open and Conceal.
func (a Access) reach(env *minion.Env, g Git, address Word) (Git, Word, error) {
	g, public, err := a.Open(g, address)
	g, word := g.Conceal(env, public)
	return g, Word(word), err
}

// Credentials returns what stands before the "@" of each http or https URL in text.
func Credentials(text string) (found []string) {
	parts := strings.SplitAfter(text, "://")
	for i, part := range parts[1:] {
		authority := part[:strings.IndexAny(part+"/", "/ \n")]
		if at := strings.LastIndexByte(authority, '@'); at > 0 && (strings.HasSuffix(parts[i], "http://") || strings.HasSuffix(parts[i], "https://")) {
			found = append(found, authority[:at])
		}
	}
	return found
}

// Redact hides those.
func Redact(text string) string {
	for _, credentials := range Credentials(text) {
		text = strings.ReplaceAll(text, "://"+credentials+"@", "://<redacted>@")
	}
	return text
}
