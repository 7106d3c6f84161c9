package vault

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// settings is the setting vault, of which Salt 3006 and its extension have each a layout.
type settings struct {
	url, namespace string
	caFile         host.Path
	skipVerify     bool

	method, token, roleID, secretID, approleMount string

	// tokenRole and policies are those of the nodes' tokens.
	tokenRole string
	policies  []string
	// issuing is why no node can be given a token, if so.
	issuing error
	// ownPillar lets a controller read the pillar's secrets with its own login.
	ownPillar bool
}

func readSettings(project *config.Config, machine host.View) (*settings, error) {
	if !value.Truth(project.Vault) {
		return nil, errors.New("the setting vault is missing; it needs url and auth")
	}
	pos := project.Opts.Entry(value.Str("vault")).Pos
	// The token itself often comes from the environment.
	written, err := secret.ReplaceTexts(value.DeepCopy(project.Vault), func(text value.Str) (value.Value, error) {
		return fromEnvironment(project, machine, string(text))
	})
	if err != nil {
		return nil, diag.At(pos, err)
	}
	read, err := settingsOf(project, written)
	if err != nil {
		return nil, diag.Errorf(pos, "the setting vault: %w", err)
	}
	return read, nil
}

func fromEnvironment(project *config.Config, machine host.View, text string) (value.Value, error) {
	address, isAddress := ParseAddress(text)
	if !isAddress {
		return nil, nil
	}
	if profile, _ := project.Opts.Field(address.Profile).(*value.Dict); profile.Field("driver") != value.Str("env") {
		return nil, fmt.Errorf("the sdb profile %s must be a setting with driver: env", address.Profile)
	}
	found, _ := host.Getenv(machine, address.Key)
	if found == "" {
		return nil, fmt.Errorf("the environment variable %s is not set", address.Key)
	}
	return value.Str(found), nil
}

func settingsOf(project *config.Config, written value.Value) (*settings, error) {
	// at returns the first of the paths that is set, or nil.
	at := func(paths ...string) value.Value {
		for _, path := range paths {
			if found := value.Lookup(written, path, ":"); !value.IsNone(found) {
				return found
			}
		}
		return nil
	}
	text := func(paths ...string) string { return value.Text(cmp.Or[value.Value](at(paths...), value.Str(""))) }
	s := &settings{
		url: strings.TrimRight(text("url", "server:url"), "/"), namespace: text("namespace", "server:namespace"),
		method: cmp.Or(text("auth:method"), "token"), token: strings.TrimSpace(text("auth:token")),
		roleID: text("auth:role_id"), secretID: text("auth:secret_id"), approleMount: cmp.Or(text("auth:approle_mount"), "approle"),
		tokenRole: text("role_name", "issue:token:role_name"),
		policies:  []string{"saltstack/minions", "saltstack/minion/{minion}"},
	}
	if at("server") != nil {
		s.policies = []string{"saltstack/minions", "saltstack/{minion}"}
	}
	if verify, isText := at("verify", "server:verify").(value.Str); isText && verify != "default" {
		s.caFile = host.Path(project.Locate(string(verify)))
	}
	s.skipVerify = at("verify", "server:verify") == value.Bool(false)
	policies := at("policies")
	if _, isMapping := policies.(*value.Dict); isMapping {
		policies = at("policies:assign")
	}
	if policies != nil {
		s.policies = nil
		if err := args.Decode(&s.policies, policies); err != nil {
			return nil, fmt.Errorf("policies: %w", err)
		}
	}
	if kind := cmp.Or(text("issue:type"), "token"); kind != "token" {
		s.issuing = fmt.Errorf("the setting vault: issue:type: %s is %w; give the nodes policies, with the type token", kind, args.ErrUnsupported)
	}
	s.ownPillar = text("config_location") == "local" || policies == nil && project.InProjectFile(value.Str("vault"))
	return s, s.check()
}

func (s *settings) check() error {
	switch {
	case s.url == "":
		return errors.New("it has no url")
	case s.method == "token" && s.token == "":
		return errors.New("it has no auth:token")
	case s.method == "approle" && s.roleID == "":
		return errors.New("it has no auth:role_id")
	case s.method != "token" && s.method != "approle":
		return fmt.Errorf("auth:method: %s is %w; use token or approle", s.method, args.ErrUnsupported)
	}
	return nil
}

// Address is a value such as sdb://PROFILE/KEY.
type Address struct{ Profile, Key string }

// ParseAddress reports whether text is one.
func ParseAddress(text string) (Address, bool) {
	rest, isAddress := strings.CutPrefix(text, "sdb://")
	profile, key, _ := strings.Cut(rest, "/")
	return Address{Profile: profile, Key: key}, isAddress && key != ""
}
