package npm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Spec is what npm install takes: a name, perhaps with @ and a version, range or tag; or a path or URL.
type Spec string

func (s *Spec) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if text == "" || text[0] == '-' || strings.ContainsAny(text, "\x00\r\n") {
		return args.Mismatch("a package, such as pm2 or pm2@5", given)
	}
	*s = Spec(text)
	return nil
}

// parts returns no name for a bare path or URL.
func (s Spec) parts() (name, rest string) {
	found := regexp.MustCompile(`^((?:@[\w.~-]+/)?\w[\w.~-]*)(?:@(.*))?$`).FindStringSubmatch(string(s))
	if found == nil || found[1] == "git" && strings.Contains(found[2], ":") || isArchive(found[1]) {
		return "", string(s)
	}
	return found[1], found[2]
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// Name is empty unless the text has it.
func (s Spec) Name() string {
	name, _ := s.parts()
	return name
}

// Need is what a Spec asks for.
type Need struct {
	// Name is empty if only an installation tells it.
	Name string
	// Outcome is the package once it is installed, as far as that is known.
	Outcome Package
	IsMet   bool
}

// Need compares a spec with what is installed. It asks the registry only about the tag of an installed package.
func (p Project) Need(ctx context.Context, env *minion.Env, spec Spec) (Need, error) {
	installed, err := p.Packages().All(ctx, env)
	if err != nil {
		return Need{}, err
	}
	name, rest := spec.parts()
	if target, isAlias := strings.CutPrefix(rest, "npm:"); isAlias {
		spec = Spec(target)
		_, rest = spec.parts()
	}
	old, isInstalled := installed[name]
	need := Need{Name: name}
	wanted, isRange := parseRange(rest)
	switch path := p.localPath(rest); {
	case isRange:
		need.Outcome.Version = wanted.lowest()
		need.IsMet = isInstalled && (rest == "" || old.Version == "" || wanted.holds(old.Version))
	case path != "":
		described, err := readManifest(env.View(), path)
		if err != nil {
			return Need{}, err
		}
		need.Name = cmp.Or(name, described.Name)
		need.Outcome.Version = described.Version
		old, isInstalled = installed[need.Name]
		need.IsMet = isInstalled && old.Version == described.Version
	case strings.ContainsAny(rest, "/:"):
		need.Outcome.From = rest
		for other, found := range installed {
			need.IsMet = need.IsMet || (name == "" || name == other) && cameFrom(found.From, rest)
		}
	case isInstalled:
		version, err := p.tagged(ctx, env.View(), spec)
		if err != nil && !errors.Is(err, tool.ErrGuessed) {
			return Need{}, err
		}
		need.Outcome.Version = version
		need.IsMet = version == "" || version == old.Version
	}
	return need, nil
}

// cameFrom allows for the commit that npm adds to the URL of a repository. It passes over the scheme and the login,
// since npm notes a repository on a forge such as GitHub by its address for SSH.
func cameFrom(resolved, url string) bool {
	access := regexp.MustCompile(`^[\w+]+://([^/]*@)?`)
	resolved = access.ReplaceAllString(resolved, "")
	url = access.ReplaceAllString(url, "")
	return resolved == url || strings.HasPrefix(resolved, url+"#") || strings.HasPrefix(resolved, url+".git#")
}

func (p Project) localPath(text string) host.Path {
	path, isFile := strings.CutPrefix(text, "file:")
	switch {
	case strings.HasPrefix(path, "/"):
		return host.Path("/").Join(path)
	case isFile, strings.HasPrefix(path, "."), isArchive(path) && !strings.Contains(path, ":"):
		return cmp.Or(p.Dir, "/").Join(path)
	}
	return ""
}

type manifest struct {
	Name, Version string
	Workspaces    json.RawMessage
}

// parseManifest returns an empty one for what is no JSON.
func parseManifest(data []byte) manifest {
	var found manifest
	if json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &found) != nil {
		return manifest{}
	}
	return found
}

func manifestIn(view host.FileView, dir host.Path) manifest {
	data, _ := host.ReadFile(view, dir.Join("package.json")) // most directories have none
	return parseManifest(data)
}

// readManifest takes a package's folder or archive.
func readManifest(view host.FileView, path host.Path) (manifest, error) {
	info, err := view.Stat(path)
	if err != nil {
		return manifest{}, err
	}
	file := path
	if info.Kind == host.Dir {
		file = path.Join("package.json")
	}
	data, err := host.ReadFile(view, file)
	if err != nil {
		return manifest{}, err
	}
	if info.Kind != host.Dir {
		data = unpackManifest(data)
	}
	found := parseManifest(data)
	if found.Name == "" {
		return manifest{}, fmt.Errorf("%s has no package.json with a name", path)
	}
	return found, nil
}

// unpackManifest returns nothing for what is no archive of a package.
func unpackManifest(archive []byte) []byte {
	const largest = 1 << 20
	var stream io.Reader = bytes.NewReader(archive)
	if unpacked, err := gzip.NewReader(bytes.NewReader(archive)); err == nil {
		stream = unpacked
	}
	members := tar.NewReader(stream)
	for {
		member, err := members.Next()
		if err != nil {
			return nil
		}
		if _, name, _ := strings.Cut(strings.TrimPrefix(member.Name, "./"), "/"); name == "package.json" {
			data, _ := io.ReadAll(io.LimitReader(members, largest))
			return data
		}
	}
}
