// Package formulas embeds the shipped Kubernetes formula and its default model, and makes new projects of them.
package formulas

import (
	"embed"
	"io/fs"
)

//go:embed kubernetes model
var files embed.FS

const (
	// ModelDir is the folder of Files that holds classes/ and nodes/.
	ModelDir = "model"
	// DefaultNode is the node of the model that stands for any machine.
	DefaultNode = "default"
)

// Files returns a file root that holds the formula, and the model beside it.
func Files() fs.FS { return files }
