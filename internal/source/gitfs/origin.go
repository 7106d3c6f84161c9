package gitfs

import (
	"fmt"
	"net/url"

	"gosalt/internal/py/shellwords"
)

// Origin is a remote, and the login for it.
type Origin struct {
	// URL holds no password.
	URL string
	// Key is the file of an SSH key. User and Password are for HTTP.
	Key, User, Password string
	SkipVerify          bool
}

// giveLogin is a credential helper. The login is in its environment, since arguments are public.
const giveLogin = `!f() { printf 'username=%s\npassword=%s\n' "$GOSALT_GIT_USER" "$GOSALT_GIT_PASSWORD"; }; f`

// environment returns the variables with which git logs in.
func (o Origin) environment() []string {
	variables := []string{"GIT_TERMINAL_PROMPT=0"}
	if o.SkipVerify {
		variables = append(variables, "GIT_SSL_NO_VERIFY=1")
	}
	if o.Key != "" {
		command := []string{"ssh", "-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-i", o.Key}
		variables = append(variables, "GIT_SSH_COMMAND="+shellwords.Join(command))
	}
	if o.User != "" {
		variables = append(variables, "GOSALT_GIT_USER="+o.User, "GOSALT_GIT_PASSWORD="+o.Password)
	}
	return variables
}

// helpers returns the options that make git use that login. As variables, they would hide the user's own, and
// need git 2.31.
func (o Origin) helpers() []string {
	address, err := url.Parse(o.URL)
	if err != nil || o.User == "" {
		return nil
	}
	// The empty helper drops the user's own, which would store the password. The other serves no host that a redirect names.
	own := fmt.Sprintf("credential.%s://%s.helper=%s", address.Scheme, address.Host, giveLogin)
	return []string{"-c", "credential.helper=", "-c", own}
}
