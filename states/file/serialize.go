package file

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/kit/serializer"
	"gosalt/states"
)

type Serialize struct {
	Name    file.Name   `salt:"name,required" doc:"The file's path."`
	Dataset value.Value `salt:"dataset" doc:"The data to write."`
	Pillar  string      `salt:"dataset_pillar" doc:"The pillar key that holds the data."`
	file.Ownership
	Mode     *host.Mode `salt:"mode" doc:"The permissions. Without it, an existing file keeps its own."`
	Backup   string     `salt:"backup" doc:"Set to minion to keep replaced content in the cache's file_backup directory."`
	Makedirs bool       `salt:"makedirs" doc:"Create missing parent directories."`
	file.Showing
	Create bool `salt:"create" default:"true" doc:"Set to false to manage the file only if it exists."`
	Merge  bool `salt:"merge_if_exists" doc:"Merge the data over what the file holds."`
	file.Encoding
	Format       string        `salt:"serializer|formatter" default:"yaml" doc:"The format: yaml, json, toml, configparser or keyvalue."`
	WriteOptions []*value.Dict `salt:"serializer_opts" doc:"Options of the format, such as indent or sort_keys."`
	ReadOptions  []*value.Dict `salt:"deserializer_opts" doc:"Options for reading the file under merge_if_exists."`
	Check
	Attributes

	_ args.Inert `salt:"env"`
}

func (s *Serialize) Validate() error {
	switch {
	case value.Truth(s.Dataset) && s.Pillar != "":
		return errors.New("only one of dataset and dataset_pillar is permitted")
	case value.IsNone(s.Dataset) && s.Pillar == "":
		return errors.New("neither dataset nor dataset_pillar was defined")
	}
	_, err := serializer.New(s.Format, s.Charset != "", s.WriteOptions)
	return err
}

func (s *Serialize) Merges() bool { return s.Merge }

func (s *Serialize) Owns() []host.Thing { return ownsPath(s.Name) }

func (s *Serialize) placement() *placement {
	return &placement{
		owner: s.Ownership, mode: s.Mode, makedirs: s.Makedirs, backup: s.Backup, check: s.Check,
		showing: s.Showing, fromPillar: s.Pillar != "",
	}
}

func (s *Serialize) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	place := s.placement()
	if err := place.locate(env.View(), s.Name, true); err != nil {
		return states.Plan{}, err
	}
	if place.existing.Kind == host.Absent && !s.Create {
		return states.Unchanged("File %s is not present and is not set for creation", place.name), nil
	}
	data := s.Dataset
	if s.Pillar != "" {
		data = value.Lookup(env.Pillar, s.Pillar, ":")
		if value.IsNone(data) {
			return states.Plan{}, diag.Errorf(diag.Pos{}, "pillar %s does not exist", s.Pillar).About(s.Pillar)
		}
	}
	var err error
	var updates *value.Dict
	if s.Merge && place.existing.Kind == host.File {
		data, updates, err = s.merged(env.View(), place.path, data)
		if place.disclosure(env) != file.AllText {
			err = withoutText(err)
		}
	}
	// A file that holds all of the data keeps its own layout.
	if err == nil && (updates == nil || updates.Len() > 0) {
		place.content, err = s.content(data)
	} else {
		place.unchanged = "The file %s is in the correct state"
	}
	if err != nil {
		return states.Plan{}, err
	}
	if !s.Hides() && updates.Len() > 0 {
		place.summary = place.disclosure(env).Data(env.Env, updates)
	}
	if s.ReadOptions != nil && !s.Merge {
		place.warnings = []string{"The 'deserializer_opts' option is ignored unless merge_if_exists is set to True."}
	}
	return s.extend(ctx, env, place)
}

func (s *Serialize) content(data value.Value) (host.Content, error) {
	format, err := serializer.New(s.Format, s.Charset != "", s.WriteOptions)
	if err != nil {
		return nil, err
	}
	text, err := format.Write(data)
	if err != nil {
		return nil, err
	}
	return s.Encode(text + "\n")
}

// merged returns data over what the file holds, and the updates that this makes. They are nil for an empty file.
func (s *Serialize) merged(view host.View, at host.Path, data value.Value) (value.Value, *value.Dict, error) {
	format, err := serializer.New(s.Format, false, s.ReadOptions)
	if err != nil {
		return nil, nil, err
	}
	document, err := s.ReadDocument(view, file.Name(at), false)
	if err != nil {
		return nil, nil, err
	}
	existing, err := format.Read(&diag.Source{Name: string(at), Text: document.Text})
	if err != nil || value.IsNone(existing) {
		return data, nil, err
	}
	base, baseOK := existing.(*value.Dict)
	update, updateOK := data.(*value.Dict)
	if !baseOK || !updateOK {
		return nil, nil, fmt.Errorf("merge_if_exists needs mappings, but has a %s in %s and a %s in the dataset", existing.Type(), at, data.Type())
	}
	merged := value.DeepCopy(base)
	value.Update(merged, value.DeepCopy(update), false)
	return merged, updatesOf(base, merged), nil
}

// withoutText keeps only the place of a fault in a file, since a parser quotes what it cannot read.
func withoutText(err error) error {
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok || !fault.Pos.Known() {
		return err
	}
	return fmt.Errorf("%s: cannot parse this private file; --show-secrets says why", fault.Pos)
}

// updatesOf maps each key that was added or changed to its new and old value, as Salt reports a merge.
func updatesOf(old, merged *value.Dict) *value.Dict {
	updates := value.NewDict()
	for key, after := range merged.All() {
		before := old.Get(key)
		oldDict, wasDict := before.(*value.Dict)
		switch newDict, isDict := after.(*value.Dict); {
		case before == nil:
			updates.Set(key, value.NewDict().With("new", after).With("old", file.NoValue))
		case value.Equal(before, after):
		case wasDict && isDict:
			updates.Set(key, updatesOf(oldDict, newDict))
		default:
			updates.Set(key, value.NewDict().With("new", after).With("old", before))
		}
	}
	return updates
}

func (s *Serialize) Fresh() states.State { return s }

func (s *Serialize) Writes(context.Context, *states.Env) []states.Content {
	return []states.Content{s.placement().declared(s.Name)}
}
