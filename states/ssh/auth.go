// Package ssh holds the ssh_auth and ssh_known_hosts states.
package ssh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/value"
	"gosalt/modules/ssh"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// States lists both families.
func States() []states.Definition {
	return []states.Definition{
		states.Define[AuthPresent]("ssh_auth.present", "Lets a key log in as a user."),
		states.Define[AuthAbsent]("ssh_auth.absent", "Removes a key from a user's authorized keys."),
		states.Define[AuthManage]("ssh_auth.manage", "Lets these keys, and no others, log in as a user."),
		states.Define[KnownPresent]("ssh_known_hosts.present", "Records the key of a server."),
		states.Define[KnownAbsent]("ssh_known_hosts.absent", "Forgets the keys of a server."),
	}
}

// Access holds the arguments of the ssh_auth states.
type Access struct {
	Name string `salt:"name,required" doc:"The key in base64, or a whole line of authorized_keys."`
	User string `salt:"user,required" doc:"Whom the key logs in as."`
	ssh.Details
	Source string `salt:"source" doc:"The URL or path of a file of keys, in place of name."`
	ssh.KeysFile
	ssh.Hashing
}

// read returns the user's file, the keys that the state is about, and what reports call those.
func (a Access) read(ctx context.Context, env *states.Env) (keys ssh.Authorized, grants []ssh.Grant, label string, err error) {
	if a.Source != "" {
		grants, err = a.Fetch(ctx, env.Env, a.Source)
		label = a.Name
	} else {
		var grant ssh.Grant
		grant, err = a.Grant(a.Name)
		grants = []ssh.Grant{grant}
		label = grant.Key
	}
	if err == nil {
		keys, err = a.Read(env.Env, a.User)
	}
	return keys, grants, label, err
}

func wordsFor(outcome ssh.Outcome) (change, verb string) {
	if outcome == ssh.New {
		return "New", "added"
	}
	return "Updated", "updated"
}

type AuthPresent struct{ Access }

func (p AuthPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	keys, grants, label, err := p.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	outcome := keys.Set(grants...)
	if outcome == ssh.NoChange {
		return states.Unchanged("The authorized host key %s is already present for user %s", label, p.User), nil
	}
	change, verb := wordsFor(outcome)
	return step.Plan(
		fmt.Sprintf("Key %s for user %s is set to be %s", label, p.User, verb),
		fmt.Sprintf("The authorized host key %s for user %s was %s", label, p.User, verb),
		step.Change(label, change), step.Writing(keys.Save)), nil
}

type AuthAbsent struct{ Access }

func (a AuthAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if _, err := env.View().User(a.User); errors.Is(err, fs.ErrNotExist) {
		return states.Unchanged("Key not present"), nil
	}
	keys, grants, label, err := a.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	if !keys.Remove(grants...) {
		return states.Unchanged("Key not present"), nil
	}
	pending := fmt.Sprintf("Key %s for user %s is set for removal", label, a.User)
	return step.Plan(pending, "Key removed", step.Change(label, "Removed"), step.Writing(keys.Save)), nil
}

type AuthManage struct {
	Access
	Keys []string `salt:"ssh_keys,required" doc:"The keys, each in base64 or as a whole line. Those of source are kept too."`
}

func (m AuthManage) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	grants, err := m.grants(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	keys, err := m.Read(env.Env, m.User)
	if err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict()
	wanted := map[string]bool{"": true}
	for _, grant := range grants {
		wanted[grant.Key] = true
	}
	unwanted := func(g *ssh.Grant) bool { return !wanted[g.Key] }
	for _, grant := range keys.Select(unwanted) {
		changes.With(grant.Key, value.Str("Key removed"))
	}
	keys.Delete(unwanted)
	for _, grant := range ssh.Distinct(grants) {
		if outcome := keys.Set(grant); outcome != ssh.NoChange {
			change, _ := wordsFor(outcome)
			changes.With(grant.Key, value.Str(change))
		}
	}
	subject := "The authorized keys of user " + m.User
	if !keys.Edited() {
		return states.Unchanged("%s are in the correct state", subject), nil
	}
	return step.Plan(subject+" are set to be updated", subject+" were updated", changes, step.Writing(keys.Save)), nil
}

func (m AuthManage) grants(ctx context.Context, env *states.Env) (grants []ssh.Grant, err error) {
	if m.Source != "" {
		if grants, err = m.Fetch(ctx, env.Env, m.Source); err != nil {
			return nil, err
		}
	}
	for i, text := range m.Keys {
		if text == "" && m.Source != "" { // it only stands there because ssh_keys is required
			continue
		}
		grant, err := m.Grant(text)
		if err != nil {
			return nil, fmt.Errorf("ssh_keys: item %d: %w", i+1, err)
		}
		grants = append(grants, grant)
	}
	return grants, nil
}
