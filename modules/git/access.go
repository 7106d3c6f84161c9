package git

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gosalt/internal/args"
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
	g.Env = append(slices.Clip(g.Env), "GIT_SSH_COMMAND="+shellwords.Join(ssh))
	return g, nil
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
	user, password := cmp.Or(a.HTTPSUser, parsed.User.Username()), cmp.Or(a.HTTPSPassword, password)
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
