// Package sops reads the YAML and JSON files that the program sops has encrypted.
//
// Read needs no key: it gives the data with each value still encrypted. Open decrypts the values with the
// file's data key, and verifies its MAC.
package sops

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Key is the top-level key of the metadata.
const Key = "sops"

// File is one encrypted document. It is safe for concurrent use.
type File struct {
	// Pos is the place of the metadata.
	Pos diag.Pos
	// Age and PGP hold the data key, as an armored block for each recipient.
	Age, PGP []string
	// Foreign names the other ways to the data key that the file has, such as kms.
	Foreign []string

	leaves           []leaf
	mac              encrypted
	modified         time.Time
	macOnlyEncrypted bool
	isJSON           bool
}

// leaf is a scalar, in the order of the file.
type leaf struct {
	pos diag.Pos
	// path is authenticated along with an encrypted value.
	path string
	// text is what the file has or, of a plain value, what the MAC covers.
	text   string
	cipher *encrypted
}

// MayBe is a quick test that every SOPS file passes.
func MayBe(text string) bool { return strings.Contains(text, Prefix) }

// HasMetadata reports whether data is that of a SOPS file.
func HasMetadata(data *value.Dict) bool {
	metadata, _ := data.Field(Key).(*value.Dict)
	return metadata.Field("mac") != nil || metadata.Field("lastmodified") != nil
}

// Read takes a source and the data that was loaded from it, which has metadata. It removes that from data,
// along with the encrypted comments.
func Read(source *diag.Source, data *value.Dict) (*File, error) {
	entry := data.Entry(value.Str(Key))
	file := &File{Pos: entry.Pos}
	metadata, _ := data.Delete(entry.Key).(*value.Dict)
	if err := file.readMetadata(metadata); err != nil {
		return nil, diag.Errorf(file.Pos, "the SOPS metadata is damaged: %w", err)
	}
	documents, err := pyyaml.Documents(source)
	if err != nil {
		return nil, err
	}
	root := documents[0]
	file.isJSON = root.Style&yaml.FlowStyle != 0
	if file.isJSON && data.Len() == 1 && IsEncrypted(data.Field("data")) {
		return nil, diag.Errorf(source.At(1), "sops has encrypted this file as binary data").
			Note("decrypt it, and encrypt it again with --input-type yaml --output-type yaml")
	}
	dropComments(data)
	return file, file.collect(source, root, "")
}

func (f *File) readMetadata(metadata *value.Dict) error {
	var err error
	modified := value.Text(metadata.Field("lastmodified"))
	if typed, isTime := metadata.Field("lastmodified").(value.Time); isTime {
		modified = typed.ISO("T")
	}
	if f.modified, err = time.Parse(time.RFC3339, modified); err != nil {
		return errors.New("lastmodified is no time")
	}
	if f.mac, err = parse(value.Text(metadata.Field("mac"))); err != nil {
		return errors.New("mac is missing or malformed")
	}
	f.macOnlyEncrypted = value.Truth(metadata.Field("mac_only_encrypted"))
	for _, way := range []string{"key_groups", "kms", "gcp_kms", "hckms", "azure_kv", "hc_vault"} {
		if value.Truth(metadata.Field(way)) {
			f.Foreign = append(f.Foreign, way)
		}
	}
	if f.Age, err = blocksOf(metadata.Field("age")); err != nil {
		return err
	}
	f.PGP, err = blocksOf(metadata.Field("pgp"))
	return err
}

func blocksOf(listed value.Value) (blocks []string, err error) {
	if !value.Truth(listed) {
		return nil, nil
	}
	var recipients []*value.Dict
	if err := args.Decode(&recipients, listed); err != nil {
		return nil, err
	}
	for _, recipient := range recipients {
		blocks = append(blocks, value.Text(recipient.Field("enc")))
	}
	return blocks, nil
}

// collect types plain scalars as sops does, which is not as PyYAML does. Loading the data has bounded the aliases.
func (f *File) collect(source *diag.Source, node *yaml.Node, path string) error {
	switch node.Kind {
	case yaml.AliasNode:
		return f.collect(source, node.Alias, path)
	case yaml.ScalarNode:
		return f.addLeaf(leaf{pos: source.At(node.Line), path: path}, node)
	}
	for i, child := range node.Content {
		below := path
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 || path == "" && node.Content[i-1].Value == Key {
				continue
			}
			below += node.Content[i-1].Value + ":"
		}
		if err := f.collect(source, child, below); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) addLeaf(found leaf, node *yaml.Node) error {
	if !strings.HasPrefix(node.Value, Prefix) {
		found.text = macForm(node)
		f.leaves = append(f.leaves, found)
		return nil
	}
	cipher, err := parse(node.Value)
	if err != nil {
		return diag.At(found.pos, err)
	}
	if cipher.kind != "comment" {
		found.text = node.Value
		found.cipher = &cipher
		f.leaves = append(f.leaves, found)
	}
	return nil
}

// dropComments removes the items that sops makes of the comments in a list.
func dropComments(data value.Value) {
	switch data := data.(type) {
	case *value.Dict:
		for _, item := range data.All() {
			dropComments(item)
		}
	case *value.List:
		kept := &value.List{}
		for i, item := range data.Items {
			if IsEncrypted(item) && strings.HasSuffix(value.Text(item), ",type:comment]") {
				continue
			}
			dropComments(item)
			kept.Items = append(kept.Items, item)
			kept.Places = append(kept.Places, data.Pos(i))
		}
		*data = *kept
	}
}

// Holds reports whether text is one of the file's encrypted values.
func (f *File) Holds(text string) bool {
	return slices.ContainsFunc(f.leaves, func(one leaf) bool { return one.cipher != nil && one.text == text })
}
