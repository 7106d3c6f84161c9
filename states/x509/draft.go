package x509

import (
	"context"
	"encoding/pem"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// Format holds the arguments that choose a file format.
type Format struct {
	Encoding Encoding `salt:"encoding" default:"pem" doc:"The file's format: pem or der."`

	_ args.Unsupported `salt:"pkcs12_passphrase|pkcs12_encryption_compat|pkcs12_friendlyname"`
}

// Encoding is pem or der.
type Encoding string

func (e *Encoding) DecodeArg(given value.Value) error {
	*e = Encoding(value.Text(given))
	if *e != "pem" && *e != "der" {
		return fmt.Errorf("%s is %w", *e, args.ErrUnsupported)
	}
	return nil
}

func (f Format) encode(blocks []*pem.Block) value.Value {
	if f.Encoding == "der" {
		return value.Bytes(blocks[0].Bytes)
	}
	return value.Str(encodePEM(blocks...))
}

// draft is a file on its way to a plan, whose changes have the keys of Salt's x509_v2.
type draft struct {
	*Target
	Format
	noun    string
	data    []byte
	exists  bool
	blocks  []*pem.Block
	changes *value.Dict
	private bool
}

func (t *Target) draft(view host.View, noun string, format Format) (*draft, error) {
	data, exists, err := t.read(view)
	if err != nil {
		return nil, err
	}
	blocks, _ := parsePEM(view, string(data)) // each state knows what to do about a file without any
	return &draft{Target: t, Format: format, noun: noun, data: data, exists: exists, blocks: blocks, changes: value.NewDict()}, nil
}

func (d *draft) unwanted() bool { return !d.exists && !d.Create }

// first returns the content of the first block of a type, or nil.
func (d *draft) first(blockType string) []byte {
	for _, block := range d.blocks {
		if block.Type == blockType {
			return block.Bytes
		}
	}
	return nil
}

func (d *draft) note(name string, differs bool, detail value.Value) {
	if differs {
		d.changes.With(name, detail)
	}
}

func (d *draft) flag(name string, differs bool) { d.note(name, differs, value.Bool(true)) }

// noteNew is for a file that holds nothing to compare.
func (d *draft) noteNew() {
	d.note("created", !d.exists, value.Str(d.Name))
	d.note("replaced", d.exists, value.Str(d.Name))
}

func (d *draft) noteEncoding() {
	d.note("encoding", isDER(d.data) != (d.Encoding == "der"), value.Str(d.Encoding))
}

// noteItems lists the names whose texts differ between two mappings.
func (d *draft) noteItems(name string, had, wanted *value.Dict) {
	var added, changed, removed []string
	for item := range wanted.Names() {
		if had.Field(item) == nil {
			added = append(added, item)
		} else if !value.Equal(had.Field(item), wanted.Field(item)) {
			changed = append(changed, item)
		}
	}
	for item := range had.Names() {
		if wanted.Field(item) == nil {
			removed = append(removed, item)
		}
	}
	lists := value.NewDict().With("added", value.Strings(added)).With("changed", value.Strings(changed)).With("removed", value.Strings(removed))
	d.note(name, len(added)+len(changed)+len(removed) > 0, lists)
}

// onlyChanges reports whether nothing differs but these, which need no new signature or key.
func (d *draft) onlyChanges(names ...string) bool {
	others := d.changes.Copy()
	for _, name := range names {
		others.Delete(value.Str(name))
	}
	return others.Len() == 0
}

// finish plans to write what compose returns if anything differs, or else to correct the attributes.
func (d *draft) finish(ctx context.Context, env *states.Env, compose func(host.Host) ([]*pem.Block, error)) (states.Plan, error) {
	attributes, err := d.plan(ctx, env, nil, d.private)
	if err != nil {
		return states.Plan{}, err
	}
	if d.changes.Len() == 0 && attributes.Apply == nil {
		return states.Unchanged("The %s is in the correct state", d.noun), nil
	}
	if d.changes.Len() == 0 {
		return attributes, nil
	}
	verb := "created"
	if d.exists {
		verb = "recreated"
	}
	pending := fmt.Sprintf("The %s would have been %s", d.noun, verb)
	return step.Plan(pending, fmt.Sprintf("The %s has been %s", d.noun, verb), d.changes, func(ctx context.Context, h host.Host) error {
		blocks, err := compose(h)
		if err != nil {
			return err
		}
		return d.write(ctx, env, h, d.encode(blocks), d.private)
	}), nil
}
