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
	address, err := url.Parse(o.URL)
	if err != nil || o.User == "" {
		return variables
	}
	// The empty helper drops the user's own, which would store the password. The other serves no host that a redirect names.
	return append(variables, "GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=",
		fmt.Sprintf("GIT_CONFIG_KEY_1=credential.%s://%s.helper", address.Scheme, address.Host), "GIT_CONFIG_VALUE_1="+giveLogin,
		"GOSALT_GIT_USER="+o.User, "GOSALT_GIT_PASSWORD="+o.Password)
}
