package cp

import (
	"context"
	"fmt"
	"path"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// ParseDigest reads "hex" or "algorithm=hex". The length of the hex names the algorithm.
func ParseDigest(text string) (host.Digest, error) {
	named, digits, ok := strings.Cut(text, "=")
	if !ok {
		named, digits = "", text
	}
	digest, ok := digestOfHex(strings.TrimSpace(digits))
	switch named = strings.TrimSpace(named); {
	case !ok:
		return host.Digest{}, fmt.Errorf("the source hash %q is invalid: give an md5, sha1, sha224, sha256, sha384 or sha512 digest, "+
			"as hex or algorithm=hex, or the URL or absolute path of a file of checksums", text)
	case named != "" && named != digest.Algorithm:
		return host.Digest{}, fmt.Errorf("the source hash is marked %s, but has the length of %s", named, digest.Algorithm)
	}
	return digest, nil
}

func digestOfHex(digits string) (digest host.Digest, ok bool) {
	switch len(digits) {
	case 32:
		digest.Algorithm = "md5"
	case 40:
		digest.Algorithm = "sha1"
	case 56, 64, 96, 128:
		digest.Algorithm = fmt.Sprint("sha", len(digits)*4)
	default:
		return digest, false
	}
	digest.Hex = strings.ToLower(digits)
	return digest, strings.Trim(digest.Hex, "0123456789abcdef") == ""
}

// ExpectedDigest reads a source_hash. A file of checksums is searched for the source and the destination.
func (s Source) ExpectedDigest(ctx context.Context, env *minion.Env, hash, source, destination string) (host.Digest, error) {
	if !path.IsAbs(hash) && !strings.Contains(hash, "://") {
		return ParseDigest(hash)
	}
	file, err := s.locate(env, hash)
	if err != nil {
		return host.Digest{}, fmt.Errorf("source_hash: %w", err)
	}
	list, err := s.checksums(ctx, file)
	if err != nil {
		return host.Digest{}, fmt.Errorf("source_hash: %w", err)
	}
	digest, ok := findDigest(list, s.HashName, destination, source)
	if !ok {
		return digest, diag.Errorf(diag.Pos{}, "source_hash: %s holds no checksum", file)
	}
	return digest, nil
}

// findDigest searches a file of checksums for hashName, then for the destination's name, then for the
// source's. Failing those it takes the first digest, since many such files hold one and no name.
func findDigest(list, hashName, destination, source string) (best host.Digest, found bool) {
	const unnamed = 3
	bestRank := unnamed + 1
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		digest, ok := firstDigest(line)
		if !ok {
			continue
		}
		rank := unnamed
		switch {
		case mentions(line, hashName, hashName, " \t*"):
			rank = 0
		case mentions(line, destination, path.Base(destination), " \t*/\\"):
			rank = 1
		case mentions(line, source, baseName(source), " \t*/\\"):
			rank = 2
		}
		if rank < bestRank {
			best, bestRank, found = digest, rank, true
		}
	}
	return best, found
}

func firstDigest(line string) (host.Digest, bool) {
	separates := func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	for word := range strings.FieldsFuncSeq(line, separates) {
		if digest, ok := digestOfHex(word); ok {
			return digest, true
		}
	}
	return host.Digest{}, false
}

// mentions knows three layouts: "HEX  base", "whole  HEX" and "SHA256 (base) = HEX".
func mentions(line, whole, base, separators string) bool {
	if whole == "" {
		return false
	}
	if before, ok := strings.CutSuffix(line, base); ok && before != "" {
		return strings.Contains(separators, before[len(before)-1:])
	}
	return strings.HasPrefix(line, whole+" ") || strings.HasPrefix(line, whole+"\t") || strings.Contains(line, "("+base+")")
}
