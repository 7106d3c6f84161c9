package secrets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
)

// Place is a file or a folder in which to look for blocks.
type Place struct {
	Path string
	// OnlySLS passes over a folder's other files, which nodes are given as they are.
	OnlySLS bool
}

// PlacesOf returns where a project may have blocks that gosalt decrypts.
func PlacesOf(site *project.Project) (places []Place) {
	for _, path := range site.Pillar.Paths() {
		places = append(places, Place{Path: path})
	}
	// A folder is visited once, and a root may hold the classes of another. So the roots come last.
	var roots []Place
	for _, root := range site.Files.All() {
		if root.Fs == site.Fs {
			places = append(places, Place{Path: filepath.Join(root.Dir, "metadata/service")})
			roots = append(roots, Place{Path: root.Dir, OnlySLS: true})
		}
	}
	return append(places, roots...)
}

// Rekeyed says what Rekey has done.
type Rekeyed struct {
	Values, Holders int
	// Files were written, and SOPS are those that only sops can rekey.
	Files, SOPS []string
	// PassedOver are the other files of the roots that have blocks.
	PassedOver []string
}

// Rekey encrypts every age block anew, for today's key holders. It writes nothing unless it can open them all.
func (k Keys) Rekey(ctx context.Context, places []Place) (Rekeyed, error) {
	holders, err := k.holders()
	if err != nil {
		return Rekeyed{}, err
	}
	if err := k.checkAmong(holders); err != nil {
		return Rekeyed{}, err
	}
	r := &rekeying{keyring: k.keyring(), holders: holders, seen: map[string]bool{}, texts: map[string]string{}}
	for _, place := range places {
		r.visit(ctx, place.Path, place.OnlySLS)
	}
	if err := r.faults.Err(); err != nil {
		return Rekeyed{}, errors.Join(err, errors.New("no file was changed"))
	}
	for _, file := range r.Files {
		target, err := resolve(file)
		if err == nil {
			err = k.Machine.PutFile(host.Path(target), host.Bytes(r.texts[file]), host.Attrs{})
		}
		if err != nil {
			return Rekeyed{}, diag.Errorf(diag.Pos{}, "%w", err).Note("each file is whole, and your key opens it; run rekey again")
		}
	}
	r.Holders = len(holders)
	return r.Rekeyed, k.Machine.Flush()
}

// checkAmong keeps a slip in the list from locking everyone out.
func (k Keys) checkAmong(holders []age.Recipient) error {
	own, err := k.own()
	if err != nil {
		return err
	}
	for _, one := range own {
		if slices.ContainsFunc(holders, func(holder age.Recipient) bool { return fmt.Sprint(holder) == fmt.Sprint(one) }) {
			return nil
		}
	}
	return diag.Errorf(diag.Pos{}, "%s does not list your key, which would then open nothing", k.recipientsFile()).
		Note("add it: gosalt secret keygen >> " + k.recipientsFile())
}

type rekeying struct {
	Rekeyed
	keyring *secret.Keyring
	holders []age.Recipient
	// seen holds paths without links, and texts the new content of the Files.
	seen   map[string]bool
	texts  map[string]string
	faults diag.List
}

func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(target)
}

// visit follows links, as reclass and the roots do.
func (r *rekeying) visit(ctx context.Context, path string, onlySLS bool) {
	target, err := resolve(path)
	if errors.Is(err, fs.ErrNotExist) || r.seen[target] {
		return
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case err != nil:
		r.faults.Add(err)
	case info.IsDir():
		r.seen[target] = true
		members, err := os.ReadDir(path)
		r.faults.Add(err)
		for _, member := range members {
			if member.Name() != ".git" {
				r.visit(ctx, filepath.Join(path, member.Name()), onlySLS)
			}
		}
	case info.Mode().IsRegular() && info.Size() <= diag.MaxSourceSize:
		r.seen[target] = true
		if onlySLS && filepath.Ext(path) != ".sls" {
			r.passOver(path)
		} else {
			r.faults.Add(r.rewrite(ctx, path))
		}
	}
}

// passOver names a file with blocks, since an SLS may import it, and its values would be lost with the old keys.
func (r *rekeying) passOver(path string) {
	content, _ := os.ReadFile(path) // no SLS can import what cannot be read
	if bytes.Contains(content, []byte(armor.Header)) {
		r.PassedOver = append(r.PassedOver, path)
	}
}

// rewrite keeps every byte outside the blocks.
func (r *rekeying) rewrite(ctx context.Context, path string) error {
	content, err := os.ReadFile(path)
	source := &diag.Source{Name: path, Text: string(content)}
	if err != nil || !strings.Contains(source.Text, armor.Header) {
		return err
	}
	if isSOPS(source) {
		r.SOPS = append(r.SOPS, path)
		return nil
	}
	parts := strings.Split(source.Text, armor.Header)
	line := 1 + strings.Count(parts[0], "\n")
	rewritten := slices.Clone(parts)
	for i := 1; i < len(parts); i++ {
		lead := parts[i-1][strings.LastIndexByte(parts[i-1], '\n')+1:]
		if !strings.HasPrefix(strings.TrimSpace(lead), "#") {
			rewritten[i], err = r.renew(ctx, parts[i])
			r.faults.Add(diag.At(source.At(line), err))
		}
		line += strings.Count(parts[i], "\n")
	}
	if !slices.Equal(parts, rewritten) {
		r.Files = append(r.Files, path)
		r.texts[path] = strings.Join(rewritten, armor.Header)
	}
	return nil
}

// renew takes what follows a block's first line. The new block has the old one's line ends and indentation.
func (r *rekeying) renew(ctx context.Context, rest string) (string, error) {
	body, after, closed := strings.Cut(rest, armor.Footer)
	if !closed {
		return "", fmt.Errorf("the encrypted block lacks its last line, %s", armor.Footer)
	}
	plain, err := r.keyring.DecryptText(ctx, armor.Header+body+armor.Footer)
	if err != nil {
		return "", err
	}
	block, err := secret.Encrypt(plain, r.holders...)
	if err != nil {
		return "", err
	}
	r.Values++
	// The data of every block starts with the Y of "age" in base64.
	separator, _, _ := strings.Cut(body, "Y")
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(block), armor.Header), "\n", separator) + after, nil
}
