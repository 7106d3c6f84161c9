package firewalld

import "testing"

func FuzzZones(f *testing.F) {
	f.Add("public (active)\n  ports: 1/tcp\n  forward-ports: \n\tport=8:proto=tcp\n  rich rules: \n\trule drop\n")
	f.Fuzz(func(_ *testing.T, text string) { parseZones(text, "public") })
}
