package file

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Decode struct {
	Name     file.Name `salt:"name,required" doc:"The file's path."`
	Data     string    `salt:"encoded_data" doc:"The encoded content."`
	Pillar   string    `salt:"contents_pillar" doc:"The pillar key that holds the encoded content."`
	Type     string    `salt:"encoding_type" default:"base64" doc:"The encoding; base64 is the only one."`
	Checksum string    `salt:"checksum" default:"md5" doc:"The hash by which the report names the old and new content."`
	file.Showing
}

func (d *Decode) Validate() error {
	switch {
	case (d.Data == "") == (d.Pillar == ""):
		return errors.New("give either encoded_data or contents_pillar")
	case d.Type != "base64":
		return fmt.Errorf("encoding_type is %s, but base64 is the only one", d.Type)
	}
	_, err := host.NewHash(d.Checksum)
	return err
}

func (d *Decode) Owns() []host.Thing { return ownsPath(d.Name) }

func (d *Decode) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	place := placement{showing: d.Showing, fromPillar: d.Pillar != ""}
	var err error
	if place.content, err = d.content(env); err != nil {
		return states.Plan{}, err
	}
	if err := place.locate(env.View(), d.Name, true); err != nil {
		return states.Plan{}, err
	}
	plan, err := place.plan(ctx, env)
	if err != nil || plan.Apply == nil {
		return plan, err
	}
	changes, err := d.digests(env.View(), &place)
	if err != nil {
		return states.Plan{}, err
	}
	// The digest of a short secret is enough to guess it.
	if place.disclosure(env) != file.AllText {
		changes = file.NoValues.Data(env.Env, changes)
	}
	return reporting(plan, changes), nil
}

func (d *Decode) content(env *states.Env) (host.Content, error) {
	text := d.Data
	if d.Pillar != "" {
		found := value.Lookup(env.Pillar, d.Pillar, ":")
		if value.IsNone(found) {
			return nil, diag.Errorf(diag.Pos{}, "pillar %s does not exist", d.Pillar).About(d.Pillar)
		}
		text = value.Text(found)
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return host.Bytes(data), err
}

func (d *Decode) digests(view host.View, place *placement) (*value.Dict, error) {
	changes := value.NewDict().With("old", value.None)
	if place.existing.Kind == host.File {
		old, err := file.HashOf(view, place.path, d.Checksum)
		if err != nil {
			return nil, err
		}
		changes.With("old", value.Str(old))
	}
	digest, err := host.DigestOf(place.content, d.Checksum)
	return changes.With("new", value.Str(digest.Hex)), err
}

// reporting returns plan with other changes in its reports.
func reporting(plan states.Plan, changes *value.Dict) states.Plan {
	apply := plan.Apply
	plan.Preview.Changes = changes
	plan.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := apply(ctx, h)
		if err == nil {
			report.Changes = changes
		}
		return report, err
	}
	return plan
}
