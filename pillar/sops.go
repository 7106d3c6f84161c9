package pillar

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// readSOPS returns the data of a pillar file that sops has encrypted, and nil for any other.
func readSOPS(ctx context.Context, keyring *secret.Keyring, file *fileroots.File) (*value.Dict, error) {
	source, err := file.Source()
	if err != nil || !sops.MayBe(source.Text) {
		return nil, err
	}
	loaded, _ := pyyaml.Load(source, pyyaml.Salt) // what is no YAML may be a template
	data, _ := loaded.(*value.Dict)
	if !sops.HasMetadata(data) {
		return nil, nil
	}
	encrypted, err := sops.Read(source, data)
	if err != nil {
		return nil, err
	}
	opener := &sopsOpener{keyring: keyring}
	if err := opener.fill(ctx, data, encrypted); err != nil {
		return nil, err
	}
	return data, nil
}

// openSOPS fills in a node's pillar, through whose references the values have travelled encrypted.
func (m Model) openSOPS(ctx context.Context, keyring *secret.Keyring, node *reclass.Node, data *value.Dict) error {
	all := m.SOPSFiles()
	if len(all) == 0 {
		return nil
	}
	opener := &sopsOpener{keyring: keyring, others: all, check: func(plain string) error {
		if name := node.ReferenceIn(plain); name != "" {
			return diag.Errorf(diag.Pos{}, "this encrypted value refers to %s, but an encrypted value is only text", name).
				Note("keep the reference in a value that is not encrypted")
		}
		return nil
	}}
	return opener.fill(ctx, data, node.SOPSFiles...)
}

// sopsOpener puts the values of SOPS files in the place of their encrypted forms.
type sopsOpener struct {
	keyring *secret.Keyring
	// others are opened only if one of their values turns up, as it does through another node's exports.
	others []*sops.File
	// check, if set, may refuse a decrypted value.
	check func(plain string) error

	values, standIns sops.Values
}

// fill opens all of own, since their MACs also vouch for what is not encrypted.
func (o *sopsOpener) fill(ctx context.Context, data *value.Dict, own ...*sops.File) error {
	o.values = sops.Values{}
	o.standIns = sops.Values{}
	var faults diag.List
	for _, file := range own {
		faults.Add(o.open(ctx, file))
	}
	if err := faults.Err(); err != nil {
		return err
	}
	_, err := secret.ReplaceTexts(data, func(text value.Str) (value.Value, error) { return o.replace(ctx, string(text)) })
	return err
}

func (o *sopsOpener) open(ctx context.Context, file *sops.File) error {
	values, areReal, err := o.keyring.OpenSOPS(ctx, file)
	if areReal {
		maps.Copy(o.values, values)
	} else {
		maps.Copy(o.standIns, values)
	}
	return err
}

// replace keeps the type of a value that stands alone.
func (o *sopsOpener) replace(ctx context.Context, text string) (value.Value, error) {
	if !sops.MayBe(text) {
		return nil, nil
	}
	parts := strings.Split(text, sops.Prefix)
	for i := 1; i < len(parts); i++ {
		body, after, _ := strings.Cut(parts[i], "]")
		cipher := sops.Prefix + body + "]"
		plain, err := o.lookUp(ctx, cipher)
		switch {
		case err != nil || cipher == text:
			return plain, err
		case plain == nil:
			parts[i] = sops.Prefix + parts[i]
		default:
			parts[i] = value.Text(plain) + after
		}
	}
	return value.Str(strings.Join(parts, "")), nil
}

// lookUp returns nil for a value of no file, such as one in a manifest for another program.
func (o *sopsOpener) lookUp(ctx context.Context, cipher string) (value.Value, error) {
	if o.values[cipher] == nil && o.standIns[cipher] == nil {
		holder := slices.IndexFunc(o.others, func(file *sops.File) bool { return file.Holds(cipher) })
		if holder < 0 {
			return nil, nil
		}
		if err := o.open(ctx, o.others[holder]); err != nil {
			return nil, err
		}
	}
	plain := o.values[cipher]
	if plain == nil {
		return o.standIns[cipher], nil
	}
	o.keyring.Secrets.AddAll(plain)
	if o.check == nil {
		return plain, nil
	}
	return plain, o.check(value.Text(plain))
}
