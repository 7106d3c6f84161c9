package locale_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestOnARealNode(t *testing.T) {
	m := familytest.Boot(t, "locales")
	m.Converge("cs_CZ.utf8: locale.present\nsystem: {locale.system: [name: cs_CZ.UTF-8]}")
	m.Prints("locale -a | grep cs_; grep -v '^#' /etc/locale.gen | grep .; localectl | grep -o 'LANG=.*'", "cs_CZ.utf8\ncs_CZ.UTF-8 UTF-8\nLANG=cs_CZ.UTF-8")
}
