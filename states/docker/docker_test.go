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

func TestSecretsStayOutOfArguments(t *testing.T) {
	m := familytest.BootFor(t, "testdata/objects.txtar")
	m.WriteFile("/usr/local/bin/docker", "#!/bin/sh\necho \"$*\" >>/tmp/arguments\nexec /usr/bin/docker \"$@\"\n")
	m.Shell("chmod 755 /usr/local/bin/docker; tar -C /tmp/root -c . | docker import -c 'ENTRYPOINT [\"/bin/echo\"]' - app; docker network create inner")
	const site = `
share: {docker_volume.present: [driver_opts: {type: cifs, device: //files/share, o: 'username=app,password=Hx7"Tq2wZ'}]}
db: {docker_container.running: [image: app, entrypoint: /bin/sleep 999, labels: {db.password: Hx7kkTq2wZ}]}
web:
  docker_container.running:
    - image: app
    - entrypoint: ''
    - command: /bin/sleep 999
    - hostname: front
    - links: ['db:store']
    - networks: [bridge, inner]
    - volumes: /data
    - mem_limit: 64m
    - labels: [plain]
    - log_opt: {max-size: 1m, tag: token=Hx7kkTq2wZ}`
	m.Applies(site)
	m.Unchanged(site)
	m.Prints("grep -c Tq2wZ /tmp/arguments || true", "0")
	m.Prints("docker volume inspect --format '{{.Options.o}}' share", `username=app,password=Hx7"Tq2wZ`)
	m.Prints("docker volume ls --quiet | wc -l", "2")
	m.Prints("docker inspect --format '{{.HostConfig.LogConfig.Config.tag}} {{.Path}} {{.Config.Hostname}}' web", "token=Hx7kkTq2wZ /bin/sleep front")
	m.Prints(`docker inspect --format '{{index .Config.Labels "db.password"}} {{eq .Config.Hostname (slice .ID 0 12)}}' db`, "Hx7kkTq2wZ true")
	m.Fails("bad: {docker_container.running: [image: app, log_opt: {password: Hx7kkTq2wZ}]}", "unknown log opt 'password'")
}
