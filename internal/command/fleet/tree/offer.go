package tree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/host"
	"gosalt/internal/source/fileroots"
)

// Offer is all that nodes may fetch. It is safe for concurrent use.
type Offer struct {
	// Listing is the first thing that a node needs.
	Listing wire.Blob

	listing []byte
	files   map[string]*fileroots.File
}

// Sources says what to offer.
type Sources struct {
	Roots, ModuleDirs []fileroots.Root
	// Withheld are files and folders that no node gets, even if they lie in a root or a link leads to them.
	Withheld []string
}

// NewOffer lists and hashes the sources.
func NewOffer(sources Sources) (*Offer, error) {
	s := &scanner{Offer: &Offer{files: map[string]*fileroots.File{}}, all: listing{Entries: map[string]entry{}}, withheld: sources.Withheld}
	s.hashed = map[string]wire.Blob{}
	for _, source := range sources.Roots {
		s.all.Roots = append(s.all.Roots, root{source.Env, onNode(source, source.Dir), source.Label})
	}
	for _, source := range sources.ModuleDirs {
		s.all.ModuleDirs = append(s.all.ModuleDirs, onNode(source, source.Dir))
	}
	for _, source := range slices.Concat(sources.Roots, sources.ModuleDirs) {
		dirs := []string{source.Dir}
		if source.Env == fileroots.AnyEnv {
			dirs, _ = afero.Glob(source.Fs, strings.ReplaceAll(source.Dir, fileroots.AnyEnv, "*"))
		}
		for _, dir := range dirs {
			if err := s.scan(fileroots.Root{Env: "base", Fs: source.Fs, Dir: dir, Label: dir, Ignored: source.Ignored}); err != nil {
				return nil, err
			}
		}
	}
	var err error
	s.listing, err = json.Marshal(s.all)
	s.Listing = blobOf(s.listing)
	return s.Offer, err
}

func isOnDisk(source fileroots.Root) bool {
	_, ok := source.Fs.(*afero.OsFs)
	return ok
}

// onNode returns the name that a path has in the listing.
func onNode(source fileroots.Root, file string) string {
	if isOnDisk(source) {
		file, _ = filepath.Abs(file)
	}
	return path.Join("/", file)
}

// realPath resolves links as far as the path exists.
func realPath(file string) string {
	file, _ = filepath.Abs(file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}

type scanner struct {
	*Offer
	all      listing
	withheld []string
	// hashed is by ContentID, since branches share most of their files.
	hashed map[string]wire.Blob
}

// barred returns a test for the real paths that a root must not give away.
func (s *scanner) barred(source fileroots.Root) (func(resolved string) bool, error) {
	var resolvedPaths []string
	for _, file := range s.withheld {
		resolvedPaths = append(resolvedPaths, realPath(file))
		if realPath(file) == realPath(source.Dir) {
			return nil, fmt.Errorf("%s is a file root and also holds pillar or keys, which every node could then read; move one of them", source.Dir)
		}
	}
	own := realPath(source.Dir)
	return func(resolved string) bool {
		// A root that lies within a withheld folder was named on purpose.
		return slices.ContainsFunc(resolvedPaths, func(folder string) bool {
			return within(resolved, folder) && (!within(own, folder) || !within(resolved, own))
		})
	}, nil
}

func within(file, folder string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(folder, "/")+"/")
}

func (s *scanner) scan(source fileroots.Root) error {
	top := onNode(source, source.Dir)
	if isDir, _ := afero.IsDir(source.Fs, source.Dir); !isDir {
		return nil
	}
	barred := func(string) bool { return false }
	files, err := fileroots.New(source).List(source.Env, "")
	if err == nil && isOnDisk(source) {
		barred, err = s.barred(source)
	}
	if err != nil {
		return err
	}
	if _, listed := s.all.Entries[top]; !listed {
		s.all.Entries[top] = entry{Mode: fs.ModeDir | 0o755}
	}
	// resolvedPaths holds the folders that are offered. A folder comes before its members.
	resolvedPaths := map[string]string{".": realPath(source.Dir)}
	for _, file := range files {
		parent, offered := resolvedPaths[path.Dir(file.Path)]
		resolved := path.Join(parent, path.Base(file.Path))
		if file.Target != "" {
			resolved = realPath(resolved)
		}
		if !offered || path.Base(file.Path) == ".git" || barred(resolved) {
			continue
		}
		if file.Info.IsDir() {
			resolvedPaths[file.Path] = resolved
		}
		if err := s.add(path.Join(top, file.Path), file); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) add(name string, file *fileroots.File) error {
	if _, listed := s.all.Entries[name]; listed {
		return nil
	}
	added := entry{Mode: file.Info.Mode(), Target: file.Target}
	if id := file.ContentID(); id != "" {
		added.Blob = s.hashed[id]
	}
	if added.Mode.IsRegular() && added.Digest == "" {
		digest, err := host.DigestOf(file, "sha256")
		if err != nil {
			return err
		}
		added.Blob, s.files[digest.Hex] = wire.Blob{Digest: digest.Hex, Size: file.Size()}, file
		s.hashed[file.ContentID()] = added.Blob
	}
	s.all.Entries[name] = added
	return nil
}

// Read answers the first of the wanted pieces, up to wire.MaxPieces bytes. Only the last answer may be partial.
func (o *Offer) Read(wanted []wire.Piece) ([][]byte, error) {
	var pieces [][]byte
	for room := int64(wire.MaxPieces); len(pieces) < len(wanted) && room > 0; {
		piece, err := o.read(wanted[len(pieces)], room)
		if err != nil {
			return nil, err
		}
		pieces, room = append(pieces, piece), room-int64(len(piece))
	}
	return pieces, nil
}

func (o *Offer) read(piece wire.Piece, room int64) ([]byte, error) {
	file := o.files[piece.Digest]
	if piece.Digest == o.Listing.Digest && piece.Offset >= 0 && piece.Offset <= o.Listing.Size {
		return o.listing[piece.Offset:min(piece.Offset+room, o.Listing.Size)], nil
	}
	if file == nil || piece.Offset < 0 || piece.Offset > file.Size() {
		return nil, errors.New("the file roots hold no such content")
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data := make([]byte, min(room, file.Size()-piece.Offset))
	if count, err := content.(io.ReaderAt).ReadAt(data, piece.Offset); count < len(data) {
		return nil, fmt.Errorf("%s has changed during the run: %w", file.Name, err)
	}
	return data, nil
}
