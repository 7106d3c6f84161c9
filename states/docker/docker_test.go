package docker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyContainersShareOneListing(t *testing.T) {
	var sls, containers strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&sls, "web%d: {docker_container.running: [image: app]}\n", i)
		fmt.Fprintf(&containers, `{"Name": "/web%d", "Image": "sha256:1", "Status": "running"}`+"\n", i)
	}
	asked := familytest.Questions(t, sls.String(), func(command host.Command) string {
		switch strings.Join(command.Argv[1:3], " ") {
		case "container inspect":
			return containers.String()
		case "image inspect":
			return `{"Id": "sha256:1", "Names": [["app:latest"]]}`
		}
		return "1"
	})
	assert.Equal(t, 4, asked, "the IDs of containers and images, and their descriptions")
}
