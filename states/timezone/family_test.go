package timezone_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestOnARealNode(t *testing.T) {
	m := familytest.Boot(t, "tzdata")
	m.Converge("Asia/Tokyo: timezone.system")
	m.Prints("date +%Z; timedatectl show --value -p Timezone; gosalt call --local --out=txt timezone.get_offset", "JST\nAsia/Tokyo\nlocal: +0900")
}
