package x509

import (
	"context"

	"gosalt/internal/host"
	"gosalt/modules/x509"
	"gosalt/states"
)

type RequestManaged struct {
	Target
	x509.Requesting
}

func (r *RequestManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := r.draft(env.View(), "certificate signing request", "")
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return r.notCreated(), nil
	}
	wanted, err := r.Prepare(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if err := r.checkLoss(env, file.held(env.View(), ""), nil); err != nil {
		return states.Plan{}, err
	}
	old, err := file.old.Request()
	if err != nil {
		file.noteNew()
	} else {
		file.NoteEncoding(file.old, r.Encoding)
		wanted.Compare(file.Changes, old)
	}
	return file.finish(ctx, env, func(context.Context, host.Host) ([]byte, error) {
		if file.Only("encoding") {
			return r.EncodeRequest(old.Raw), nil
		}
		der, err := wanted.Sign()
		if err != nil {
			return nil, err
		}
		return r.EncodeRequest(der), nil
	})
}
