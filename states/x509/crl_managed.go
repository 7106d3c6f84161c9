package x509

import (
	"context"

	"gosalt/internal/host"
	"gosalt/modules/x509"
	"gosalt/states"
)

type RevocationsManaged struct {
	Target
	x509.Revoking
	DaysRemaining *int `salt:"days_remaining" doc:"Renew when fewer days are left: by default 30, or a third of a days_valid that is no longer than that. 0 never renews."`
}

func (r *RevocationsManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := r.draft(env.View(), "certificate revocation list", "")
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return r.notCreated(), nil
	}
	if err := r.checkLoss(env, file.held(env.View(), ""), nil); err != nil {
		return states.Plan{}, err
	}
	old, _ := file.old.List() // what is no list is replaced
	wanted, err := r.Prepare(env.View(), old)
	if err != nil {
		return states.Plan{}, err
	}
	if old == nil {
		file.noteNew()
	} else {
		file.NoteEncoding(file.old, r.Encoding)
		file.NoteExpiry(old.NextUpdate, leastDays(r.DaysRemaining, 30, r.DaysValid))
		wanted.Compare(file.Changes)
	}
	return file.finish(ctx, env, func(_ context.Context, h host.Host) ([]byte, error) {
		if file.Only("encoding") {
			return r.EncodeList(old.Raw), nil
		}
		der, err := wanted.Sign(h)
		if err != nil {
			return nil, err
		}
		return r.EncodeList(der), nil
	})
}
