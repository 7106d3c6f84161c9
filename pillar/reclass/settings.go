package reclass

import (
	"errors"
	"fmt"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// Settings are reclass's options, named as in reclass-config.yml. Start from DefaultSettings.
type Settings struct {
	StorageType string
	// InventoryBaseURI is the folder that NodesURI and ClassesURI are relative to.
	InventoryBaseURI, NodesURI, ClassesURI string
	ComposeNodeName                        bool
	DefaultEnvironment                     string
	AutomaticParameters                    bool
	// ScalarParameters names a branch of the node's own parameters that class names may refer to.
	ScalarParameters string

	ClassMappings          []string
	ClassMappingsMatchPath bool

	IgnoreClassNotFound, IgnoreClassNotFoundWarning bool
	IgnoreClassNotFoundRegexp                       []string

	AllowScalarOverDict, AllowScalarOverList bool
	AllowListOverScalar, AllowDictOverScalar bool
	AllowNoneOverride                        bool
	StrictConstantParameters                 bool
	IgnoreOverwrittenMissingReferences       bool

	InventoryIgnoreFailedNode, InventoryIgnoreFailedRender bool
	// GroupErrors reports every fault, not only the first.
	GroupErrors bool
	// PropagatePillarDataToReclass asks Salt's adapter to pass the pillar so far as NodeOptions.Input.
	PropagatePillarDataToReclass bool

	Marks                          syntax.Marks
	OverridePrefix, ConstantPrefix string

	// Mounts are further folders of classes. A class of the inventory's own, or of an earlier mount, comes first.
	Mounts []Mount
	// OptionalFolders reads a missing nodes or classes folder as an empty one.
	OptionalFolders bool
	// NodeListSeesParameters lets a name in the node's own list of classes refer to the node's parameters, as a
	// name in a class can. reclass refuses that.
	NodeListSeesParameters bool

	// kapitan says that the nodes were found in targets, and so were written for Kapitan's reclass.
	kapitan bool
}

// Mount serves the classes of a folder under a prefix: with the prefix "service.ntp", Dir/client.yml
// is the class service.ntp.client.
type Mount struct {
	Prefix, Dir string
	// Fs holds Dir. If it is nil, the inventory's file system does.
	Fs afero.Fs
}

// DefaultSettings returns reclass's defaults.
func DefaultSettings() Settings {
	return Settings{
		StorageType:      "yaml_fs",
		InventoryBaseURI: "/etc/reclass", NodesURI: "nodes", ClassesURI: "classes",
		DefaultEnvironment:                 "base",
		AutomaticParameters:                true,
		IgnoreClassNotFoundWarning:         true,
		IgnoreClassNotFoundRegexp:          []string{".*"},
		StrictConstantParameters:           true,
		IgnoreOverwrittenMissingReferences: true,
		GroupErrors:                        true,
		Marks:                              syntax.Marks{Open: "${", Close: "}", QueryOpen: "$[", QueryClose: "]", Escape: `\`, Delimiter: ":"},
		OverridePrefix:                     "~", ConstantPrefix: "=",
	}
}

// Apply sets the options of a reclass-config.yml or of Salt's ext_pillar entry. Like reclass, it
// passes over keys that it does not know, which such files are full of.
func (s *Settings) Apply(options *value.Dict) error {
	var faults diag.List
	for _, option := range options.Entries() {
		name := value.Text(option.Key)
		if err := s.set(name, option.Value); err != nil {
			faults.Addf(option.Pos, "the setting %s %w", name, err)
		}
	}
	return faults.Err()
}

func (s *Settings) set(name string, given value.Value) error {
	if flag := s.flag(name); flag != nil {
		*flag = value.Truth(given)
		return nil
	}
	if text := s.text(name); text != nil {
		return setText(text, given)
	}
	switch name {
	case "class_mappings":
		return setTexts(&s.ClassMappings, given)
	case "ignore_class_notfound_regexp":
		return setTexts(&s.IgnoreClassNotFoundRegexp, given)
	case "reference_sentinels":
		return setPair(&s.Marks.Open, &s.Marks.Close, given)
	case "export_sentinels":
		return setPair(&s.Marks.QueryOpen, &s.Marks.QueryClose, given)
	}
	return nil
}

func (s *Settings) flag(name string) *bool {
	return map[string]*bool{
		"allow_dict_over_scalar":                &s.AllowDictOverScalar,
		"allow_list_over_scalar":                &s.AllowListOverScalar,
		"allow_none_override":                   &s.AllowNoneOverride,
		"allow_scalar_over_dict":                &s.AllowScalarOverDict,
		"allow_scalar_over_list":                &s.AllowScalarOverList,
		"automatic_parameters":                  &s.AutomaticParameters,
		"class_mappings_match_path":             &s.ClassMappingsMatchPath,
		"compose_node_name":                     &s.ComposeNodeName,
		"group_errors":                          &s.GroupErrors,
		"ignore_class_notfound":                 &s.IgnoreClassNotFound,
		"ignore_class_notfound_warning":         &s.IgnoreClassNotFoundWarning,
		"ignore_overwritten_missing_references": &s.IgnoreOverwrittenMissingReferences,
		"inventory_ignore_failed_node":          &s.InventoryIgnoreFailedNode,
		"inventory_ignore_failed_render":        &s.InventoryIgnoreFailedRender,
		"propagate_pillar_data_to_reclass":      &s.PropagatePillarDataToReclass,
		"strict_constant_parameters":            &s.StrictConstantParameters,
	}[name]
}

func (s *Settings) text(name string) *string {
	return map[string]*string{
		"classes_uri":              &s.ClassesURI,
		"default_environment":      &s.DefaultEnvironment,
		"delimiter":                &s.Marks.Delimiter,
		"dict_key_constant_prefix": &s.ConstantPrefix,
		"dict_key_override_prefix": &s.OverridePrefix,
		"escape_character":         &s.Marks.Escape,
		"inventory_base_uri":       &s.InventoryBaseURI,
		"nodes_uri":                &s.NodesURI,
		"scalar_parameters":        &s.ScalarParameters,
		"storage_type":             &s.StorageType,
	}[name]
}

func setText(text *string, given value.Value) error {
	switch given.(type) {
	case *value.List, *value.Dict:
		return fmt.Errorf("must be text, not a %s", given.Type())
	}
	*text = ""
	if value.Truth(given) {
		*text = value.Text(given)
	}
	return nil
}

func setTexts(texts *[]string, given value.Value) error {
	items := []value.Value{given}
	if list, ok := given.(*value.List); ok {
		items = list.Items
	} else if !value.Truth(given) {
		items = nil
	}
	for _, item := range items {
		if _, ok := item.(value.Str); !ok {
			return fmt.Errorf("must be a list of strings, and %s is not a string", value.Repr(item))
		}
	}
	*texts = value.Texts(items)
	return nil
}

func setPair(opening, closing *string, given value.Value) error {
	marks, _ := value.Items(given)
	if len(marks) != 2 {
		return errors.New("must be a list of two strings, the opening and the closing mark")
	}
	*opening, *closing = value.Text(marks[0]), value.Text(marks[1])
	return nil
}

func (s *Settings) validate() error {
	if s.StorageType != "yaml_fs" {
		return fmt.Errorf("the storage type %q is not supported: check the inventory out and use yaml_fs", s.StorageType)
	}
	if m := s.Marks; m.Open == "" || m.Close == "" || m.QueryOpen == "" || m.QueryClose == "" || m.Escape == "" || m.Delimiter == "" {
		return errors.New("the settings delimiter, escape_character, reference_sentinels and export_sentinels cannot be empty")
	}
	return nil
}
