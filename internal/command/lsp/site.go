package lsp

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/source/diskfs"
	"gosalt/internal/source/fileroots"
	"gosalt/pillar/reclass"
)

// maxRead leaves out the files that are too large to be code.
const maxRead = 1 << 20

// site is a snapshot's project, with what each file is to it. It is safe for concurrent use.
type site struct {
	project *project.Project
	root    folder
	buffers buffers
	// model has the last word among the project's. It may be nil.
	model *reclass.Inventory
	nodes []*node
	// listed holds the files of the model, and a checkout's pillars, by their real path.
	listed map[string]file
	// linked has the name of each link in a root, by where it leads.
	linked map[string]string
	// realPaths and documents are caches. masking guards the secrets of all nodes.
	realPaths, documents sync.Map
	masking              sync.Mutex
}

func (o Options) openSite(ctx context.Context, open buffers) (*site, error) {
	opened, err := o.openProject(open)
	if err != nil {
		return nil, err
	}
	s := &site{project: opened, root: folderAt(o.Layout.Dir), buffers: open, listed: map[string]file{}, linked: map[string]string{}}
	s.listLinked()
	for _, model := range opened.Pillar.Models {
		s.model = model.Inventory
		for name := range model.Paths() {
			s.list(name, modelFile, "")
		}
		for class, name := range model.Classes() {
			s.list(name, modelFile, class)
		}
	}
	err = s.findNodes(ctx, o.Nodes)
	for _, n := range s.nodes {
		for _, name := range n.PillarFiles {
			s.list(name, pillarFile, path.Base(name))
		}
	}
	return s, err
}

func (s *site) list(path string, purpose purpose, name string) {
	path = s.real(path)
	s.listed[path] = file{path, purpose, name}
}

// real is realPath for the project's own names, of which many share a folder.
func (s *site) real(name string) string {
	if known, ok := s.realPaths.Load(name); ok {
		return known.(string)
	}
	resolved, _ := filepath.Abs(name)
	if parent := filepath.Dir(resolved); parent != resolved {
		resolved = followLink(filepath.Join(s.real(parent), filepath.Base(resolved)))
	}
	s.realPaths.Store(name, resolved)
	return resolved
}

func (s *site) uri(name string) string { return s.buffers.uri(s.real(name), s.root) }

func (s *site) fileAt(path string) file {
	if listed, ok := s.listed[path]; ok {
		return listed
	}
	if strings.HasSuffix(path, ".test.yml") {
		return file{path: path, purpose: testFile}
	}
	// The model's own class of that name hides a formula's.
	if s.model != nil && strings.Contains(path, "/metadata/service/") && strings.HasSuffix(path, ".yml") {
		return file{path: path, purpose: modelFile}
	}
	if name := s.nameBelow(s.project.Pillar.Roots, path); name != "" {
		return file{path, pillarFile, name}
	}
	if name := s.nameBelow(s.project.Files, path); name != "" {
		return file{path, formulaFile, name}
	}
	for target, link := range s.linked {
		if isBelow(path+"/", target) {
			return file{path, formulaFile, link + strings.TrimPrefix(path, target)}
		}
	}
	return file{path: path}
}

// nameBelow goes by the innermost root, since a folder of checkouts is one too.
func (s *site) nameBelow(roots *fileroots.Roots, path string) (name string) {
	for _, root := range roots.All() {
		if below, ok := strings.CutPrefix(path, s.real(root.Dir)+"/"); ok && (name == "" || len(below) < len(name)) {
			name = below
		}
	}
	return name
}

func (s *site) listLinked() {
	for _, root := range s.project.Files.All() {
		members, _ := diskfs.ReadDir(root.Fs, root.Dir) // the findings have an unreadable root
		for _, member := range members {
			if member.Type() == fs.ModeSymlink {
				s.linked[s.real(path.Join(root.Dir, member.Name()))] = member.Name()
			}
		}
	}
}

// content is "" for a file that is no text, or cannot be read.
func (s *site) content(path string) (content string, ok bool) {
	if info, err := s.project.Fs.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxRead {
		return "", false
	}
	source, err := diag.ReadSource(s.project.Fs, path, path)
	if err != nil {
		return "", false
	}
	return source.Text, true
}

// read returns nil for a file that is no text, or cannot be read.
func (s *site) read(name string) *document { return s.readFile(s.fileAt(s.real(name))) }

func (s *site) readFile(f file) *document {
	known, ok := s.documents.Load(f)
	if !ok {
		var read *document
		if content, ok := s.content(f.path); ok {
			read = readDocument(f, content, s.model)
		}
		known, _ = s.documents.LoadOrStore(f, read)
	}
	return known.(*document)
}

func (s *site) saltenv() string { return cmp.Or(s.project.Config.Saltenv, "base") }

// files returns all that the model, the roots and the tests have, by path.
func (s *site) files() []file {
	all := maps.Clone(s.listed)
	add := func(name string, purpose purpose, below string) {
		found := s.fileAt(s.real(name))
		if found.purpose == otherFile {
			found = file{found.path, purpose, below}
		}
		all[found.path] = found
	}
	for purpose, roots := range map[purpose]*fileroots.Roots{formulaFile: s.project.Files, pillarFile: s.project.Pillar.Roots} {
		for _, env := range roots.Envs() {
			members, _ := roots.List(env, "") // the findings have an unreadable root
			for _, member := range members {
				if member.Info.Mode().IsRegular() && !strings.Contains("/"+member.Path, "/.git/") {
					add(member.FullPath(), purpose, member.Path)
				}
			}
		}
	}
	_ = afero.Walk(s.project.Fs, filepath.Join(s.root.spelt, "tests"), func(name string, _ fs.FileInfo, _ error) error {
		add(name, otherFile, "")
		return nil
	})
	return slices.SortedFunc(maps.Values(all), func(a, b file) int { return strings.Compare(a.path, b.path) })
}

// mentioning returns the documents that hold any of the words.
func (s *site) mentioning(ctx context.Context, words ...string) (documents []*document) {
	for _, f := range s.files() {
		content, _ := s.content(f.path)
		if ctx.Err() != nil {
			return nil
		}
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) }) && s.readFile(f) != nil {
			documents = append(documents, s.readFile(f))
		}
	}
	return documents
}
