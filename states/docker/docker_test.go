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

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/objects.txtar")
	const look = `docker ps -a --format '{{.Names}} {{.State}} {{.Networks}}'; docker images -q app
		docker network ls -q | xargs docker network inspect --format '{{.Name}} {{.Internal}}' | sort`
	const site = `
app: {docker_image.present: [load: /tmp/base.tar]}
inner: docker_network.present
web: {docker_container.running: [image: app, networks: [inner], stop_timeout: 0]}`
	m.Undoes(site, look)
	m.Applies(site)
	m.Undoes("web: docker_container.stopped", look)
	m.Undoes("inner: {docker_network.present: [internal: true]}", look)
	m.Undoes("inner: docker_network.absent", look)
}
