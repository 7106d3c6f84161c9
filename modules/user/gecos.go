package user

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Description holds the parts of the GECOS field. Those that are left out stay as they are.
type Description struct {
	FullName  *string `salt:"fullname" doc:"The user's full name."`
	Room      *string `salt:"roomnumber" doc:"The user's room."`
	WorkPhone *string `salt:"workphone" doc:"The telephone number at work."`
	HomePhone *string `salt:"homephone" doc:"The telephone number at home."`
	Other     *string `salt:"other" doc:"Anything else; only this part may hold a comma."`
}

func gecosNames() [5]string {
	return [5]string{"fullname", "roomnumber", "workphone", "homephone", "other"}
}

func splitGecos(gecos string) (parts [5]string) {
	copy(parts[:], strings.SplitN(gecos, ",", len(parts)))
	return parts
}

// Over returns gecos with the given parts, and those of them that differ.
func (d Description) Over(gecos string) (string, *value.Dict, error) {
	parts, changed := splitGecos(gecos), value.NewDict()
	for i, given := range []*string{d.FullName, d.Room, d.WorkPhone, d.HomePhone, d.Other} {
		if given == nil || *given == parts[i] {
			continue
		}
		if strings.Contains(*given, ",") && i < len(parts)-1 {
			return "", nil, fmt.Errorf("unsupported char ',' in %s: %s", gecosNames()[i], *given)
		}
		parts[i] = *given
		changed.With(gecosNames()[i], value.Str(*given))
	}
	return strings.TrimRight(strings.Join(parts[:], ","), ","), changed, nil
}

func (s subject) describe(ctx context.Context, h host.Host, description Description) (value.Value, error) {
	account, err := h.User(s.Name)
	if err != nil {
		return nil, err
	}
	gecos, _, err := description.Over(account.Gecos)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, h, host.UserChange{Gecos: &gecos})
}

type changeFullName struct {
	subject
	Text string `salt:"fullname,required" doc:"The new value."`
}

func (c changeFullName) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.describe(ctx, h, Description{FullName: &c.Text})
}

type changeRoom struct {
	subject
	Text string `salt:"roomnumber,required" doc:"The new value."`
}

func (c changeRoom) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.describe(ctx, h, Description{Room: &c.Text})
}

type changeWorkPhone struct {
	subject
	Text string `salt:"workphone,required" doc:"The new value."`
}

func (c changeWorkPhone) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.describe(ctx, h, Description{WorkPhone: &c.Text})
}

type changeHomePhone struct {
	subject
	Text string `salt:"homephone,required" doc:"The new value."`
}

func (c changeHomePhone) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.describe(ctx, h, Description{HomePhone: &c.Text})
}

type changeOther struct {
	subject
	Text string `salt:"other,required" doc:"The new value."`
}

func (c changeOther) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.describe(ctx, h, Description{Other: &c.Text})
}
