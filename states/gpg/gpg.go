// Package gpg holds the states that keep public keys in GnuPG's keyrings.
package gpg

import (
	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/modules/gpg"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Absent]("gpg.absent", "Removes public keys."),
		states.Define[Present]("gpg.present", "Adds public keys from a keyserver, a source or a text, and renews those that have expired."),
	}
}

// Selection holds the arguments that name the keys.
type Selection struct {
	Name string  `salt:"name,required" doc:"The key's ID or fingerprint."`
	Keys gpg.IDs `salt:"keys" doc:"Several of them, in place of name."`
	gpg.Place
}

func (s *Selection) Validate() error {
	if s.Keys != nil {
		return nil
	}
	return args.Decode(&s.Keys, value.NewList(value.Str(s.Name)))
}

func (Selection) Records() record.Shape { return gpg.Ring{}.Records().Shape() }
