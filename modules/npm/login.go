package npm

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"gosalt/internal/host"
)

// giveLogin is a credential helper of git, which answers from a variable.
const giveLogin = `!f() { printf %%s "$%s"; }; f`

// hideLogins moves the logins of a command's URLs into its variables. Only npm knows whether a URL is an archive's
// or a repository's, so both it and git are told.
func hideLogins(command host.Command) host.Command {
	pattern := regexp.MustCompile(`(https?://)([^/]*)@([^/]+)(/[^?#]*)`)
	for i, word := range command.Argv {
		found := pattern.FindStringSubmatch(word)
		if found == nil {
			continue
		}
		scheme := found[1]
		usualPort := map[string]string{"http://": ":80", "https://": ":443"}[scheme]
		place := strings.TrimSuffix(strings.ToLower(found[3]), usualPort) + found[4]
		user, password, _ := strings.Cut(found[2], ":")
		user = unescaped(user)
		password = unescaped(password)
		command.Argv[i] = strings.Replace(word, scheme+found[2]+"@", scheme, 1)

		// npm itself fills a variable into an option.
		forNPM := fmt.Sprint("GOSALT_NPM_LOGIN_", i)
		command.Argv = append(command.Argv, "--//"+place+":_auth=${"+forNPM+"}")
		command.Env = append(command.Env, forNPM+"="+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))

		// The empty helper turns off the machine's own, which might store the password. npm may add .git to a URL.
		forGit := fmt.Sprint("GOSALT_GIT_LOGIN_", i)
		rules, _ := host.Variable(command.Env, "GIT_CONFIG_PARAMETERS")
		for _, ending := range []string{"", ".git"} {
			key := "credential." + scheme + place + ending + ".helper="
			rules += " '" + key + "' '" + key + fmt.Sprintf(giveLogin, forGit) + "'"
		}
		command.Env = append(command.Env, forGit+"=username="+user+"\npassword="+password+"\n",
			"GIT_CONFIG_PARAMETERS="+strings.TrimSpace(rules))
	}
	return command
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
