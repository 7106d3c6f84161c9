package mysql

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/mysql"
)

func (UserAbsent) Prunes(_ context.Context, _ *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	at := strings.LastIndex(thing.Name, "@")
	if at < 0 || thing != (mysql.Server{}).Accounts().Thing(thing.Name) {
		return nil, nil
	}
	return value.NewDict().With("name", value.Str(thing.Name[:at])).With("host", value.Str(thing.Name[at+1:])), nil
}
