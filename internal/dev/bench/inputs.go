package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// layProject writes formulas with settings that serve both the native commands and `call`.
func layProject(dir string, files map[string]string) error {
	files["gosalt.yml"] += fmt.Sprintf("id: node0\nroot_dir: %q\n", dir+"/root")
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

// layMembers packs small files with xz's usual dictionary of 8 MiB.
func layMembers(dir string, count int) error {
	if err := layTree(dir, count); err != nil {
		return err
	}
	return errors.Join(exec.Command("tar", "-cJf", dir+"/formulas/many.tar.xz", "-C", dir+"/formulas", "tree").Run(),
		writeFiles(dir, map[string]string{"formulas/archive.sls": dir + "/out: {archive.extracted: [source: salt://many.tar.xz]}\n"}))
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

const modelServices = 60

// generatedModel has the three levels of a real one: services, roles that combine them, and nodes.
func generatedModel(nodes int) map[string]string {
	const services, roles, settingsEach = modelServices, 6, 12
	files := map[string]string{}
	for service := range services {
		var defaults, uses strings.Builder
		for setting := range settingsEach {
			fmt.Fprintf(&defaults, "    s%d_v%d: value-%[2]d\n", service, setting)
			fmt.Fprintf(&uses, "    v%[2]d: {name: '${_param:s%[1]d_v%[2]d}', bind: '${_param:address}:%[2]d', flags: [a, b]}\n", service, setting)
		}
		files[fmt.Sprintf("classes/service/s%d.yml", service)] = fmt.Sprintf("applications: [s%d]\nparameters:\n  _param:\n%s  s%[1]d:\n%[3]s", service, &defaults, &uses)
	}
	for role := range roles {
		classes := "classes:\n"
		for service := role * 5; service < role*5+services/2; service++ {
			classes += fmt.Sprintf("  - service.s%d\n", service)
		}
		files[fmt.Sprintf("classes/role/r%d.yml", role)] = classes
	}
	for node := range nodes {
		files[fmt.Sprintf("nodes/node%d.yml", node)] = fmt.Sprintf("classes: [role.r%d]\nparameters: {_param: {address: 10.0.%d.%d}}\n", node%roles, node/250, node%250)
	}
	return files
}
