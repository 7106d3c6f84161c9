package main

import (
	"fmt"
	"strings"
)

// upkeepWork is the commands around a run: taking it back, looking it up, spanning nodes, and the sources of secrets.
func upkeepWork() []sized {
	const (
		applied  = `rm -rf root out; mkdir out; "$GOSALT" apply files`
		dropped  = `cp files.sls formulas; ` + applied + `; echo 'kept: test.nop' >formulas/files.sls; "$GOSALT" apply files`
		reach    = " --ssh-config /dev/null --on *"
		ranOnAll = `"$GOSALT" apply --ssh-config /dev/null --on '*'`
		keyed    = `"$GOSALT" secret keygen >recipients.txt; block=$(echo word | "$GOSALT" secret encrypt | sed 's/^/  /')
			{ echo '#!yaml|gpg'; for i in $(seq $SIZE); do echo "password$i: |"; echo "$block"; done; } >pillar/secrets.sls`
		readPillar = "find pillar -type f -exec cat {} +"
	)
	return []sized{
		{"undo", "files", 500, layFiles, "undo", "cat out/* && rm out/* && cp -r made/. out", steps{each: applied}},
		{"undo --test", "files", 500, layFiles, "undo --test", "cat out/*", steps{first: applied}},
		{"prune", "files", 500, layFiles, "prune", "cp -r made/. out && rm out/*", steps{first: "cp formulas/files.sls .", each: dropped}},
		{"status --on", "nodes", 100, layStandIns, "status" + reach, startAgents, steps{first: ranOnAll}},
		{"history --on", "nodes", 100, layStandIns, "history" + reach, startAgents, steps{first: ranOnAll}},
		{"call --on test.ping", "nodes", 100, layStandIns, "call" + reach + " test.ping", startAgents, steps{}},
		{"orchestrate, a step for each node", "nodes", 20, layRolling, "orchestrate rolling --ssh-config /dev/null", startAgents, steps{}},
		{"orchestrate --offline, the same", "nodes", 20, layRolling, "orchestrate rolling --offline", readModel, steps{}},
		{"pillar, encrypted", "values", 100, laySecrets, "pillar --show-secrets", readPillar, steps{first: keyed}},
		{"secret rekey", "values", 100, laySecrets, "secret rekey", readPillar, steps{first: keyed}},
		{"pillar, from a stack", "files", 200, layPillarStack, "pillar", readPillar, steps{}},
		{"pillar, from a file_tree", "files", 200, layFileTree, "pillar", readPillar, steps{}},
	}
}

func layRolling(dir string, nodes int) error {
	if err := layStandIns(dir, nodes); err != nil {
		return err
	}
	return writeFiles(dir, map[string]string{
		"formulas/rolling.sls": repeated(nodes, "deploy {{ i }}: {salt.state: [tgt: {{ 'n%04d' % (i + 1) }}, sls: site, failhard: true]}"),
	})
}

// layWithSettings is layProject with more lines for gosalt.yml.
func layWithSettings(dir, more string, files map[string]string) error {
	files["formulas/nothing.sls"] = "nothing: test.nop\n"
	files["gosalt.yml"] = more
	return layProject(dir, files)
}

func laySecrets(dir string, _ int) error {
	return layWithSettings(dir, "age_key_file: age.key\n", map[string]string{"pillar/top.sls": "base: {'*': [secrets]}\n"})
}

func layPillarStack(dir string, count int) error {
	files := map[string]string{"pillar/stack.cfg": "parts/*.yml\n"}
	for i := range count {
		files[fmt.Sprintf("pillar/parts/%05d.yml", i)] = fmt.Sprintf("services: {s%d: {port: %[1]d, node: {{ minion_id }} }}\nnames: [s%[1]d]\n", i)
	}
	return layWithSettings(dir, "ext_pillar: [stack: pillar/stack.cfg]\n", files)
}

func layFileTree(dir string, count int) error {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("pillar/tree/hosts/node0/files/%d/%d", i/100, i)] = strings.Repeat(fmt.Sprintln("line", i), 20)
	}
	return layWithSettings(dir, "ext_pillar: [file_tree: {root_dir: pillar/tree}]\n", files)
}
