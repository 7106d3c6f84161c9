package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// sized is one of gosalt's commands on a generated input, which is timed at a size and at ten times that.
type sized struct {
	name, unit string
	size       int
	// lay writes a project of that size into a folder.
	lay func(dir string, size int) error
	// arguments and floor run in that folder. floor is a shell command that does only the reading, hashing
	// and writing that the job cannot avoid.
	arguments, floor string
	// fresh empties out/ and the journal before each run.
	fresh bool
}

const (
	readModel = "find classes nodes formulas -type f -exec cat {} +"
	readFiles = "cat formulas/* out/*"
)

func growthWork() []sized {
	return []sized{
		{"apply, new files", "files", 500, layFiles, "apply files", "cp -r made/. out && sync -f out", true},
		{"apply, nothing to change", "files", 500, layFiles, "apply files", readFiles, false},
		{"apply --test, new files", "files", 500, layFiles, "apply files --test", "cat formulas/*", true},
		{"call state.apply, nothing to change", "files", 500, layFiles, "call -c . state.apply files", readFiles, false},
		{"apply, a chain of requisites", "states", 2000, layChain, "apply chain", "cat formulas/*", false},
		{"apply --offline, a chain of requisites", "states", 2000, layChain, "apply chain --offline", "cat formulas/*", false},
		{"render", "states", 2000, layChain, "render chain", "cat formulas/*", false},
		{"apply, new file.recurse", "files", 1000, layTree, "apply tree", "cp -r formulas/tree/. out && sync -f out", true},
		{"apply, unchanged file.recurse", "files", 1000, layTree, "apply tree", "diff -r formulas/tree out", false},
		{"apply, a new tar.gz", "MiB", 103, layArchive, "apply archive", "sha256sum formulas/*.gz && tar -xf formulas/*.gz -C out && sync -f out", true},
		{"reclass --inventory", "nodes", 1000, layFleet, "reclass -b . -o json --inventory", readModel, false},
		{"pillar KEY", "nodes", 1000, layFleet, "pillar s5:v1:name --node *", readModel, false},
		{"explain KEY, one node", "nodes", 1000, layFleet, "explain s5:v1:bind --node node0", "find classes nodes formulas", false},
		{"validate", "nodes", 1000, layFleet, "validate", readModel, false},
		{"diff, one line", "nodes", 100, layChange, "diff old .", readModel, false},
		{"test", "tests", 100, layTests, "test", readModel, false},
		{"heat validate", "servers", 100, layStack, "heat validate top.yaml", "cat *.yaml", false},
		{"heat resolve", "servers", 100, layStack, "heat resolve top.yaml", "cat *.yaml", false},
	}
}

// measure returns a line of the table.
func (g sized) measure(gosalt, dir string, budget time.Duration) (string, error) {
	var own [2]timing
	var floor timing
	for i, size := range []int{g.size, 10 * g.size} {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir+"/out", 0o755), g.lay(dir, size)); err != nil {
			return "", err
		}
		c := contender{argv: append([]string{gosalt}, strings.Fields(g.arguments)...), dir: dir, warmUp: !g.fresh && strings.Contains(g.arguments, "apply")}
		if g.fresh {
			c.reset = func() error {
				return errors.Join(os.RemoveAll(dir+"/root"), os.RemoveAll(dir+"/out"), os.Mkdir(dir+"/out", 0o755))
			}
		}
		var err error
		if own[i], err = c.measure(os.DevNull, budget); err == nil && i == 1 {
			c.argv = []string{"sh", "-c", g.floor}
			floor, err = c.measure(os.DevNull, budget/4)
		}
		if err != nil {
			return "", err
		}
	}
	small, large := own[0], own[1]
	return fmt.Sprintf("| %s | %d %s | %s | %d MiB | %s | %s | %d MiB | %.1fx | %.1fx | %s |", g.name, g.size, g.unit,
		brief(small.wall), small.memoryKiB>>10, brief(large.wall), brief(large.cpu), large.memoryKiB>>10,
		large.wall.Seconds()/small.wall.Seconds(), float64(large.memoryKiB)/float64(small.memoryKiB), brief(floor.wall)), os.RemoveAll(dir)
}

const growthHeading = `| Command | Size | Wall | Memory | Wall at ten times | CPU | Memory | Time grew | Memory grew | Floor |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|`

// layProject writes formulas with settings that serve both the native commands and `call`.
func layProject(dir string, files map[string]string) error {
	files["gosalt.yml"] = fmt.Sprintf("id: node0\nroot_dir: %q\n", dir+"/root")
	files["minion"] = minion(dir, "node0", dir+"/formulas")
	return writeFiles(dir, files)
}

func layFiles(dir string, count int) error {
	files := map[string]string{
		"pillar/top.sls": "base: {'*': [app]}\n", "pillar/app.sls": appPillar,
		"formulas/site.conf": jinjaTemplate, "formulas/files.sls": fmt.Sprintf(filesSLS, count, dir+"/out"),
	}
	for i := range count {
		files[fmt.Sprint("made/", i)] = jinjaTemplate
	}
	return layProject(dir, files)
}

func layChain(dir string, count int) error {
	return layProject(dir, map[string]string{"formulas/chain.sls": fmt.Sprintf(`{%% for i in range(%d) %%}
step{{ i }}:
  test.succeed_without_changes:
    - name: name{{ i }}
{%%- if i %%}
    - require: [test: step{{ i - 1 }}]
    - watch: [name{{ i // 2 }}]
    - require_in: [test: last]
{%%- endif %%}
{%% endfor %%}
last: test.nop
`, count)})
}

func layTree(dir string, count int) error {
	files := map[string]string{"formulas/tree.sls": dir + "/out: {file.recurse: [source: salt://tree]}\n"}
	for i := range count {
		files[fmt.Sprintf("formulas/tree/%d/%d", i/100, i)] = strings.Repeat(fmt.Sprintln("line", i), 100)
	}
	return layProject(dir, files)
}

// layArchive packs text that compresses to about half, as programs do.
func layArchive(dir string, mebibytes int) error {
	err := layProject(dir, map[string]string{"formulas/archive.sls": dir + "/out: {archive.extracted: [source: salt://big.tar.gz, enforce_toplevel: false]}\n"})
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "formulas/big.tar.gz"))
	if err != nil {
		return err
	}
	zipper, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
	members, block := tar.NewWriter(zipper), make([]byte, 1<<20)
	random := rand.New(rand.NewPCG(1, 0))
	for i := range block {
		block[i] = byte('a' + random.IntN(16))
	}
	err = members.WriteHeader(&tar.Header{Name: "big", Mode: 0o644, Size: int64(mebibytes) << 20})
	for i := 0; i < mebibytes && err == nil; i++ {
		_, err = members.Write(block)
	}
	for _, layer := range []io.Closer{members, zipper, file} {
		err = errors.Join(err, layer.Close())
	}
	return err
}

func fleetFiles(nodes int) map[string]string {
	files := generatedModel(nodes)
	for service := range modelServices {
		name := fmt.Sprint("s", service)
		files["formulas/"+name+"/init.sls"] = strings.ReplaceAll(`NAME:
  pkg.installed: []
  file.managed: [name: /etc/NAME.conf, source: salt://NAME/conf, template: jinja, require: [pkg: NAME]]
  service.running: [enable: true, watch: [file: NAME]]
`, "NAME", name)
		files["formulas/"+name+"/conf"] = "{% for key, item in pillar." + name + ".items() %}{{ key }} {{ item.name }} {{ item.bind }}\n{% endfor %}"
	}
	return files
}

func layFleet(dir string, nodes int) error { return layProject(dir, fleetFiles(nodes)) }

func layChange(dir string, nodes int) error {
	files := fleetFiles(nodes)
	files["classes/service/s25.yml"] = strings.Replace(files["classes/service/s25.yml"], "value-1\n", "other\n", 1)
	return errors.Join(layFleet(dir+"/old", nodes), layProject(dir, files))
}

func layTests(dir string, count int) error {
	files := fleetFiles(count)
	for i := range count {
		files[fmt.Sprintf("tests/%d.test.yml", i)] = fmt.Sprintf("runs: {node: node%d, expect: {services: [s25], files: {/etc/s25.conf: {contains: value-1}}}}\n", i)
	}
	return layProject(dir, files)
}

func layStack(dir string, servers int) error {
	top := "heat_template_version: queens\nparameters: {runtime: {type: string, default: containerd}}\nresources:\n"
	for i := range servers {
		top += fmt.Sprintf("  n%d: {type: server.yaml, properties: {name: n%[1]d, runtime: {get_param: runtime}}}\n", i)
	}
	return writeFiles(dir, map[string]string{"top.yaml": top, "server.yaml": `heat_template_version: queens
parameters: {name: {type: string}, runtime: {type: string}}
resources:
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      flavor: small
      image: debian
      user_data: {str_replace: {template: RUNTIME=$runtime, params: {$runtime: {get_param: runtime}}}}
`})
}
