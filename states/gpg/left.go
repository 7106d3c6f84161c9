package gpg

import (
	"gosalt/internal/host"
	"gosalt/states"
)

// Twin is not Prunable, since data may be encrypted to the key.
func (Absent) Twin() states.Twin {
	return states.Twin{Kind: "GPG key", Place: "user", Prefix: "the keyring of "}
}

// Owns leaves out the keys of a folder or file of their own, which a user's name does not lead to.
func (p Present) Owns() (owned []host.Thing) {
	if p.Home != "" || p.Keyring != "" {
		return nil
	}
	for _, id := range p.Keys {
		owned = append(owned, Absent{}.Twin().Thing(string(id), p.User))
	}
	return owned
}
