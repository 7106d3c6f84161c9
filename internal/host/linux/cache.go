package linux

import (
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"gosalt/internal/host"
)

// The limits of each folder of the cache. What was used longest ago goes first.
const (
	maxCacheSize = 2 << 30
	maxCacheAge  = 30 * 24 * time.Hour
)

// cachePath checks a digest, and returns where its content is kept, if anywhere.
func (h *Host) cachePath(digest host.Digest) (host.Path, error) {
	if digest == (host.Digest{}) {
		return "", nil
	}
	sum, err := host.NewHash(digest.Algorithm)
	if err != nil {
		return "", err
	}
	if raw, err := hex.DecodeString(digest.Hex); err != nil || len(raw) != sum.Size() {
		return "", fmt.Errorf("a %s hash is %d hexadecimal digits", digest.Algorithm, 2*sum.Size())
	}
	if h.options.CacheDir == "" {
		return "", nil
	}
	return h.options.CacheDir.Join("downloads/" + digest.Algorithm + "-" + digest.Hex), nil
}

// fromCache returns nil unless the cache has the very content.
func (h *Host) fromCache(cached host.Path, download host.Download) host.Content {
	if cached == "" {
		return nil
	}
	content, err := h.Content(cached)
	if err != nil || verify(content, download.Digest) != nil {
		return nil
	}
	if !download.NoStore {
		_ = h.SetAttrs(cached, host.Attrs{ModTime: time.Now()}) // at worst it is dropped early
	}
	return content
}

func (h *Host) store(cached host.Path, content host.Content) error {
	if content.Size() > maxCacheSize {
		return nil
	}
	if err := host.MakeDirs(h, cached.Dir().Dir(), host.Attrs{}); err != nil {
		return err
	}
	if err := host.MakeDirs(h, cached.Dir(), host.Attrs{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	h.prune(cached.Dir(), maxCacheSize-content.Size())
	return h.PutFile(cached, content, host.Attrs{Mode: new(host.Mode(0o600))})
}

// pruneCache lets the cache shrink on a node that downloads nothing any more. The members of files are the
// folders of cp.cache_file, whose paths this run may have been given already, so only their age tells.
func (h *Host) pruneCache() {
	if h.options.CacheDir != "" {
		h.prune(h.options.CacheDir.Join("downloads"), maxCacheSize)
		h.prune(h.options.CacheDir.Join("files"), maxCacheSize)
	}
}

// prune is upkeep, which fails no run.
func (h *Host) prune(dir host.Path, room int64) {
	members, _ := h.ReadDir(dir)
	slices.SortFunc(members, func(a, b host.Info) int { return b.ModTime.Compare(a.ModTime) })
	for _, member := range members {
		if member.Size > room || time.Since(member.ModTime) > maxCacheAge {
			_ = h.Remove(dir.Join(member.Name))
		} else {
			room -= member.Size
		}
	}
}
