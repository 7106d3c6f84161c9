package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (s *settings) work() []work {
	if name, _ := os.Hostname(); name == insideNode {
		return s.nodeWork()
	}
	var jobs []work
	if s.withNodes {
		jobs = s.roleWork()
	}
	jobs = slices.Concat(jobs, s.besideEarlier(), s.editWork())
	if s.withNodes {
		jobs = append(jobs, work{fmt.Sprintf("%d nodes over SSH, %d files each, nothing to change", fleetNodes, filesEach), s.fleet, goal{peer: "Ansible", lead: 20}})
	}
	return jobs
}

// besideEarlier is leadWork, with the first version right after gosalt. A peer's own time varies too much to show a loss.
func (s *settings) besideEarlier() []work {
	jobs := s.leadWork()
	if s.editing.earlier == "" {
		return jobs
	}
	earlier := *s
	earlier.gosalt = s.editing.earlier
	for i, twin := range earlier.leadWork() {
		own := jobs[i].contenders
		jobs[i].goal.floor = &goal{peer: earlierName, lead: 1 / 1.1}
		jobs[i].contenders = func(dir string) ([]contender, error) {
			contenders, err := own(dir)
			others, otherErr := twin.contenders(dir + "/earlier")
			if err := errors.Join(err, otherErr); err != nil {
				return nil, err
			}
			others[0].name = earlierName
			return slices.Insert(contenders, 1, others[0]), nil
		}
	}
	return jobs
}

// leadWork takes no test node and no site.
func (s *settings) leadWork() []work {
	jobs := []work{
		{"one file, nothing to change", s.files(1, false), goal{peer: "Salt", lead: 100}},
		{"500 templated files, nothing to change", s.files(500, false), goal{peer: "CFEngine", lead: 4}},
		{"500 new templated files", s.files(500, true), goal{peer: "CFEngine", lead: 2, inCPU: true}},
		{"state.show_low_sls " + s.sls, s.compile, goal{peer: "Salt", lead: 40}},
	}
	forInventory, forNode := goal{peer: "reclass", lead: 100}, goal{peer: "reclass", lead: 30}
	if len(s.inventories) == 0 {
		jobs = append(jobs, work{"inventory of 1,000 generated nodes", s.reclass("", "--inventory"), forInventory})
	}
	for _, inventory := range s.inventories {
		aim := forInventory
		if nodes, _ := filepath.Glob(inventory + "/nodes/*.yml"); len(nodes) >= 1000 {
			aim.thrift = 4
		}
		jobs = append(jobs, work{"inventory " + filepath.Base(inventory), s.reclass(inventory, "--inventory"), aim})
	}
	if len(s.nodeinfoOfNode) == 0 {
		jobs = append(jobs, work{"nodeinfo of a generated node", s.reclass("", "--nodeinfo", "node0"), forNode})
	}
	for _, node := range s.nodeinfoOfNode {
		jobs = append(jobs, work{"nodeinfo " + filepath.Base(node), s.reclass(filepath.Dir(node), "--nodeinfo", filepath.Base(node)), forNode})
	}
	for _, formula := range s.checkouts {
		jobs = append(jobs, work{"the CI of " + filepath.Base(formula) + ", as one validate", s.formulaCI(formula), goal{peer: "Salt", lead: 200}})
	}
	return jobs
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// saltLike returns gosalt and Salt, each with a folder of its own that lay fills.
func (s *settings) saltLike(dir string, lay func(home string) (contender, error), arguments ...string) ([]contender, error) {
	var contenders []contender
	for _, program := range [][]string{{"gosalt", s.gosalt, "call"}, {"Salt", "salt-call"}} {
		home := filepath.Join(dir, program[0])
		c, err := lay(home)
		if err != nil {
			return nil, err
		}
		c.name, c.argv = program[0], slices.Concat(program[1:], []string{"--local", "-c", home, "--out", "json", "-l", "quiet"}, arguments)
		contenders = append(contenders, c)
	}
	return contenders, nil
}

func minion(home, id, fileRoot string) string {
	return fmt.Sprintf("id: %q\nroot_dir: %q\nfile_client: local\nenable_fqdns_grains: false\nfile_roots: {base: [%q]}\npillar_roots: {base: [%q]}\n",
		id, home+"/root", fileRoot, home+"/pillar")
}

const (
	appPillar     = "app: {peers: [a, b, c], log_level: info}\n"
	jinjaTemplate = `# {{ site }}, managed on {{ grains.id }}
listen = {{ port }}
{% for peer in pillar.app.peers -%}
peer = {{ peer }}
{% endfor -%}
log_level = {{ pillar.app.log_level }}
`
	mustacheTemplate = `# {{site}}, managed on node1
listen = {{port}}
{{#peers}}
peer = {{.}}
{{/peers}}
log_level = {{log_level}}
`
	filesSLS = `{%% for i in range(%d) %%}
%s/site{{ i }}.conf:
  file.managed:
    - source: salt://site.conf
    - template: jinja
    - mode: '0640'
    - context: {site: site{{ i }}, port: {{ 8000 + i }}}
{%% endfor %%}
`
	filePromise = `  "%[1]s/out/site%[2]d.conf" create => "true", perms => private, template_method => "mustache", edit_defaults => no_backup, edit_template => "%[1]s/site.mustache",
    template_data => parsejson('{"site": "site%[2]d", "port": %[3]d, "peers": ["a", "b", "c"], "log_level": "info"}');
`
)

// files manages count templated files, which are either in place already or removed before each run.
func (s *settings) files(count int, fresh bool) func(string) ([]contender, error) {
	into := func(out string) contender {
		return contender{
			warmUp: !fresh,
			reset: func() error {
				if fresh {
					return errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o755))
				}
				return os.MkdirAll(out, 0o755)
			},
			result: func(string) (string, error) { return describeFolder(out, count) },
		}
	}
	return func(dir string) ([]contender, error) {
		contenders, err := s.saltLike(dir, func(home string) (contender, error) {
			return into(home + "/out"), writeFiles(home, map[string]string{
				"minion":           minion(home, "node1", home+"/states"),
				"pillar/top.sls":   "base: {'*': [app]}\n",
				"pillar/app.sls":   appPillar,
				"states/site.conf": jinjaTemplate,
				"states/files.sls": fmt.Sprintf(filesSLS, count, home+"/out"),
			})
		}, "state.apply", "files")
		if err != nil || count == 1 {
			return contenders, err
		}
		home := filepath.Join(dir, "cfengine")
		var policy strings.Builder
		policy.WriteString("body common control { bundlesequence => { \"main\" }; }\nbody perms private { mode => \"0640\"; rxdirs => \"false\"; }\n" +
			"body edit_defaults no_backup { edit_backup => \"false\"; }\nbundle agent main {\nfiles:\n")
		for i := range count {
			fmt.Fprintf(&policy, filePromise, home, i, 8000+i)
		}
		cfengine := into(home + "/out")
		cfengine.name, cfengine.argv = "CFEngine", []string{"cf-agent", "-K", "-f", home + "/policy.cf"}
		// Without this, cf-agent would keep its state among the machine's own.
		cfengine.env = []string{"CFENGINE_TEST_OVERRIDE_WORKDIR=" + home + "/work"}
		return append(contenders, cfengine), errors.Join(writeFiles(home, map[string]string{
			"policy.cf": policy.String() + "}\n", "site.mustache": mustacheTemplate, "work/bin/.keep": "",
		}), linkProgram("cf-promises", home+"/work/bin"))
	}
}

func (s *settings) compile(dir string) ([]contender, error) {
	formula, err := filepath.Abs(s.formula)
	if err != nil {
		return nil, err
	}
	model, err := filepath.Abs(cmp.Or(s.model, dir+"/model"))
	if err == nil && s.model == "" {
		err = errors.Join(os.CopyFS(model, os.DirFS("formulas/model")),
			os.CopyFS(model+"/classes/service/kubernetes", os.DirFS("formulas/kubernetes/metadata/service")))
	}
	if err != nil {
		return nil, err
	}
	return s.saltLike(dir, func(home string) (contender, error) {
		settings := minion(home, s.node, formula) + fmt.Sprintf("ext_pillar: [reclass: {inventory_base_uri: %q}]\n", model)
		return contender{warmUp: true, result: digestJSON}, writeFiles(home, map[string]string{"minion": settings})
	}, "state.show_low_sls", s.sls)
}

func (s *settings) reclass(inventory string, arguments ...string) func(string) ([]contender, error) {
	return func(dir string) ([]contender, error) {
		var err error
		if inventory == "" {
			inventory = dir + "/model"
			err = writeFiles(inventory, generatedModel(1000))
		}
		arguments := append([]string{"-b", inventory, "-o", "json"}, arguments...)
		return []contender{
			{name: "gosalt", argv: append([]string{s.gosalt, "reclass"}, arguments...), result: digestJSON},
			{name: "reclass", argv: append([]string{"reclass"}, arguments...), result: digestJSON},
		}, err
	}
}
