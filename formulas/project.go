package formulas

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// starter is what a new project has beyond the default model: a cluster of several nodes, and tests.
//
//go:embed starter
var starter embed.FS

// plain is a site without Kubernetes.
//
//go:embed plain
var plain embed.FS

// WriteProject makes dir a project with the formula, the model, tests and secrets of its own.
func WriteProject(dir string) error {
	return writeWhole(dir, func(draft string) error {
		return errors.Join(
			copyFolder(draft, files, ModelDir),
			copyFolder(draft, starter, "starter"),
			copyFolder(filepath.Join(draft, "formulas/kubernetes"), files, "kubernetes"),
			os.Rename(filepath.Join(draft, "nodes", DefaultNode+".yml"), filepath.Join(draft, "nodes/single.yml")),
			writeClusterSecrets(draft),
		)
	})
}

// WritePlainProject makes dir a small site, with tests and a secret of its own.
func WritePlainProject(dir string) error {
	return writeWhole(dir, func(draft string) error {
		return errors.Join(copyFolder(draft, plain, "plain"), writePlainSecrets(draft))
	})
}

// writeWhole overwrites nothing, and leaves nothing behind if it fails.
func writeWhole(dir string, fill func(draft string) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(dir, ".gosalt-init-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	return moveEntries(draft, dir)
}

func copyFolder(to string, from fs.FS, folder string) error {
	tree, err := fs.Sub(from, folder)
	if err != nil {
		return err
	}
	return os.CopyFS(to, tree)
}

func moveEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		target := filepath.Join(to, entry.Name())
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written", target)
		}
	}
	for _, entry := range entries {
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
