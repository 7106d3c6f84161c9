package catalog

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

func TestSaltTellsAGapFromAMistake(t *testing.T) {
	own := slices.Values([]string{"file.managed"})
	for _, c := range []struct {
		salt        Salt
		name, says  string
		unsupported bool
	}{
		{SaltStates(), "mysql_user.present", "mysql_user.present is a function of Salt's", true},
		{SaltStates(), "lvm", "lvm is a module of Salt's", true},
		{SaltStates(), "file.manged", "did you mean file.managed?", false},
		{SaltStates(), "lvm.lv_presnt", "did you mean lvm.lv_present?", false},
		{SaltFunctions(), "mysql.query", "mysql.query is a function of Salt's", true},
		{SaltFunctions(), "pkg.instal", "did you mean pkg.install?", false},
		{SaltFunctions(), "nothing.at_all", "no nothing.at_all", false},
	} {
		err := c.salt.Explain(c.name, "no %s", own)
		assert.ErrorContains(t, err, c.says)
		assert.Equal(t, c.unsupported, errors.Is(err, args.ErrUnsupported), c.name)
	}
}

func TestWhatLoadsOnAPlainNode(t *testing.T) {
	for name, loads := range map[string]bool{"disk.usage": true, "disk": false, "mysql.query": false, "reg.read_value": false, "file.nonsense": false} {
		assert.Equal(t, loads, SaltFunctions().Loads(name), name)
	}
}

func sample() Catalog {
	var link struct {
		Name  host.Path        `salt:"name,required" doc:"Where."`
		User  string           `salt:"user|owner" default:"root" doc:"Whose: a|b."`
		Force *bool            `salt:"force" doc:"Replace."`
		_     args.Unsupported `salt:"selinux"`
		_     args.Inert       `salt:"win_owner"`
	}
	return Catalog{States: []Entry{{"file.link", "Links.", args.Parameters(&link)}, {"file.ln", "Also.", args.Parameters(&link)}}}
}

func TestText(t *testing.T) {
	assert.Equal(t, `Links.

  name (path; required)
      Where.
  user, owner (text; default root)
      Whose: a|b.
  force (true or false)
      Replace.

  Not supported: selinux.

  Accepted, without effect: win_owner.
`, sample().States[0].Text())
}

func TestPages(t *testing.T) {
	page := sample().Pages()["states/file.md"]
	assert.Contains(t, page, "| `user`, `owner` | text | `root` | Whose: a\\|b. |\n")
	assert.Contains(t, page, "## file.ln\n\nAlso. It takes the arguments of file.link.\n")
}

func TestSchemaListsEverySpelling(t *testing.T) {
	var schema struct {
		Definitions struct {
			States struct {
				Properties map[string]struct {
					Items struct {
						PropertyNames struct{ AnyOf []struct{ Enum []string } }
					}
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(sample().Schema()), &schema))
	assert.Equal(t, []string{"name", "user", "owner", "force", "selinux", "win_owner"},
		schema.Definitions.States.Properties["file.link"].Items.PropertyNames.AnyOf[0].Enum)
}
