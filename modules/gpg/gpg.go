// Package gpg keeps GnuPG's keys, and signs and encrypts with them, through the program gpg.
package gpg

import (
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[CreateKey]("gpg.create_key", "Generates a pair of keys."),
		modules.Define[Decrypt]("gpg.decrypt", "Decrypts a text or a file."),
		modules.Define[DeleteKey]("gpg.delete_key", "Removes a key."),
		modules.Define[Encrypt]("gpg.encrypt", "Encrypts a text or a file."),
		modules.Define[ExportKey]("gpg.export_key", "Returns keys as armoured text."),
		modules.Define[GetKey]("gpg.get_key", "Describes a key, or returns False."),
		modules.Define[GetSecretKey]("gpg.get_secret_key", "Describes a key whose private half is there, or returns False."),
		modules.Define[ImportKey]("gpg.import_key", "Adds the keys of a text or a file."),
		modules.Define[ListKeys]("gpg.list_keys", "Describes each key."),
		modules.Define[ListSecretKeys]("gpg.list_secret_keys", "Describes each key whose private half is there."),
		modules.Define[ReadKey]("gpg.read_key", "Describes the keys of a text or a file, and imports none."),
		modules.Define[ReceiveKeys]("gpg.receive_keys", "Adds keys from a keyserver."),
		modules.Define[Sign]("gpg.sign", "Returns a text or a file with its signature."),
		modules.Define[TrustKey]("gpg.trust_key", "Sets how far the owner of a key is trusted."),
		modules.Define[Verify]("gpg.verify", "Checks the signatures of a text or a file."),
	}
}

// outcome is how most of these functions answer.
func outcome(succeeded bool, format string, operands ...any) *value.Dict {
	return value.NewDict().With("res", value.Bool(succeeded)).With("message", value.Str(fmt.Sprintf(format, operands...)))
}

// refused makes an answer of gpg's own refusal, as Salt does, and passes any other error on.
func refused(err error) (value.Value, error) {
	if _, isRefusal := errors.AsType[tool.Failure](err); !isRefusal {
		return nil, err
	}
	return outcome(false, "%v", err), nil
}

// Input holds the arguments of which one gives the data.
type Input struct {
	Text value.Value `salt:"text" doc:"The data."`
	File host.Path   `salt:"filename" doc:"A file that holds it instead."`
}

func (i Input) Validate() error {
	if value.Truth(i.Text) == (i.File != "") {
		return errors.New("either text or a file is needed")
	}
	return nil
}

func (i Input) read(view host.FileView) ([]byte, error) {
	if i.File != "" {
		return host.ReadFile(view, i.File)
	}
	if data, ok := i.Text.(value.Bytes); ok {
		return []byte(data), nil
	}
	return []byte(value.Text(i.Text)), nil
}
