package secret

import "strings"

// maskURLs masks the user and password of each URL, since either may be a token.
func maskURLs(text string) string {
	const mark = "://"
	if !strings.Contains(text, mark) || !strings.Contains(text, "@") {
		return text
	}
	parts := strings.Split(text, mark)
	for i := 1; i < len(parts); i++ {
		isWeb := strings.HasSuffix(parts[i-1], "http") || strings.HasSuffix(parts[i-1], "https")
		if given := credentials(parts[i]); holdsSecret(given, isWeb) {
			parts[i] = maskAccounts(given) + parts[i][len(given):]
		}
	}
	return strings.Join(parts, mark)
}

// maskAccounts keeps the hosts of a list such as a:pw@one,b:pw, in which each has its own account.
func maskAccounts(given string) string {
	masked := []string{Mask}
	for _, piece := range strings.Split(given, "@")[1:] {
		if server, account, _ := strings.Cut(piece, ","); strings.Contains(account, ":") {
			masked = append(masked, server+","+Mask)
		}
	}
	return strings.Join(masked, "@")
}

// holdsSecret is false for a reference or an expression, which an error must be able to show. Outside the web
// a user alone is just an account, as in ssh://git@host.
func holdsSecret(given string, isWeb bool) bool {
	isReference := strings.HasSuffix(given, "}") && (strings.Contains(given, "${") || strings.Contains(given, "{{")) ||
		strings.HasSuffix(given, ">") && (strings.Contains(given, "$<") || given == "<redacted>")
	return given != "" && !isReference && (isWeb || strings.Contains(given, ":"))
}

// credentials returns what stands before the @ of the URL whose scheme came just before rest, or "".
func credentials(rest string) string {
	if end := strings.IndexAny(rest, " \t\r\n\"`"); end >= 0 {
		rest = rest[:end]
	}
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if _, port, ok := strings.Cut(authority, ":"); ok && at < 0 && authority[0] != '[' && strings.Trim(port, "0123456789") != "" {
		// That is no port, but the start of a password with a slash in it.
		at = strings.IndexByte(rest, '@')
	}
	if at < 0 || strings.HasPrefix(rest[at:], "@sha256:") {
		return ""
	}
	return rest[:at]
}
