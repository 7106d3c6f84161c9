package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// describeFolder returns the name, mode and content of each file, of which there must be count.
func describeFolder(dir string, count int) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(entries) != count {
		return "", fmt.Errorf("wrote %d files instead of %d", len(entries), count)
	}
	var description strings.Builder
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return "", err
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&description, "%s %s %q\n", entry.Name(), info.Mode(), content)
	}
	return description.String(), nil
}

// digestJSON hashes a document, whatever its layout and the order of its keys.
func digestJSON(file string) (string, error) {
	reader, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	var document any
	if err := json.NewDecoder(reader).Decode(&document); err != nil {
		return "", err
	}
	dropTimestamps(document)
	dropIncluders(document)
	sum := sha256.New()
	err = json.NewEncoder(sum).Encode(document)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// dropIncluders removes the key that gosalt gives low states as later versions of Salt do, and 3006.0 does not.
func dropIncluders(document any) {
	top, _ := document.(map[string]any)
	states, _ := top["local"].([]any)
	for _, state := range states {
		arguments, _ := state.(map[string]any)
		delete(arguments, "__sls_included_from__")
	}
}

// dropTimestamps also drops what else differs between two runs of reclass: the order of its indexes.
func dropTimestamps(document any) {
	top, _ := document.(map[string]any)
	delete(top, "__reclass__")
	nodes, isInventory := top["nodes"].(map[string]any)
	if !isInventory {
		return
	}
	for _, node := range nodes {
		dropTimestamps(node)
	}
	for _, name := range []string{"classes", "applications"} {
		index, _ := top[name].(map[string]any)
		for key, members := range index {
			set := map[string]bool{}
			for _, member := range members.([]any) {
				set[fmt.Sprint(member)] = true
			}
			index[key] = set
		}
	}
}

// digestVerdicts lists the states of a run, of which none may have changed anything or failed.
func digestVerdicts(file string) (string, error) { return listStates(file, false) }

// digestChanges lists the states of a run, of which each must have changed something.
func digestChanges(file string) (string, error) { return listStates(file, true) }

func listStates(file string, changed bool) (string, error) {
	var run struct {
		Local map[string]struct {
			Result  bool
			Comment json.RawMessage
			Changes map[string]json.RawMessage
		}
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &run)
	}
	for tag, state := range run.Local {
		// Salt's x509 reports the writing of each file as a state, and says that it changed.
		if strings.HasPrefix(tag, "file_|-/srv/x509/") {
			delete(run.Local, tag)
			continue
		}
		if !state.Result || (len(state.Changes) > 0) != changed {
			return "", fmt.Errorf("%s has another outcome than expected: %s", tag, state.Comment)
		}
	}
	return fmt.Sprint(slices.Sorted(maps.Keys(run.Local))), err
}

// linkProgram puts a link to a program in dir, if it is on PATH.
func linkProgram(name, dir string) error {
	if path, err := exec.LookPath(name); err == nil {
		return os.Symlink(path, filepath.Join(dir, name))
	}
	return nil
}
