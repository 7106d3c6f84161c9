package cp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Candidate is one place that a source may come from, with its own source_hash if it has one.
type Candidate struct{ URL, Hash string }

// DecodeArg takes a URL or a mapping of one URL to its hash.
func (c *Candidate) DecodeArg(given value.Value) (err error) {
	if pair, ok := given.(*value.Dict); ok && pair.Len() == 1 {
		entry := pair.Entries()[0]
		given = entry.Key
		if value.Truth(entry.Value) {
			c.Hash = value.Text(entry.Value)
		}
	}
	if value.Truth(given) {
		c.URL, err = args.Text(given)
	}
	return err
}

// Source holds the arguments that name a file to fetch. Embed it in a state's struct.
type Source struct {
	Candidates []Candidate `salt:"source" doc:"A salt://, file://, http:// or https:// URL, or an absolute path. Of a list, the first that exists is used; an item may map a URL to its own hash."`
	Hash       string      `salt:"source_hash" doc:"The source's digest, as hex or algorithm=hex, or the URL or path of a file of checksums. A download needs one."`
	HashName   string      `salt:"source_hash_name" doc:"The name to look for in the file of checksums."`
	SkipVerify bool        `salt:"skip_verify" doc:"Accept the source without a digest. A download is then repeated on each run."`
	VerifySSL  *bool       `salt:"verify_ssl" doc:"Set to false to accept any certificate."`
	UseETag    bool        `salt:"use_etag" doc:"Accept a download without a digest, and fetch it on each run."`
	Signing

	// TrustRoots ignores source_hash for a salt:// source, as file.managed does.
	TrustRoots bool
}

// Given reports whether a source was named.
func (s Source) Given() bool {
	return len(s.Candidates) > 1 || len(s.Candidates) == 1 && s.Candidates[0].URL != ""
}

// Resolve picks the first candidate that exists and learns its expected digest. It downloads a source
// only to choose between it and a later one. A file of checksums is also searched for destination.
func (s Source) Resolve(ctx context.Context, env *minion.Env, destination string) (*File, error) {
	if err := s.CheckSigning(); err != nil {
		return nil, err
	}
	if len(s.Candidates) == 1 {
		return s.resolve(ctx, env, s.Candidates[0], destination)
	}
	var tried []string
	onNode := false
	for i, candidate := range s.Candidates {
		if candidate.URL == "" {
			continue
		}
		file, err := s.resolve(ctx, env, candidate, destination)
		if err == nil && file.Remote && i < len(s.Candidates)-1 {
			_, err = file.Content(ctx)
		}
		if err == nil || ctx.Err() != nil || !allowsNext(candidate, file != nil, err) {
			return file, err
		}
		onNode = onNode || errors.Is(err, fs.ErrNotExist) && !IsRemote(candidate.URL)
		tried = append(tried, Redact(candidate.URL))
	}
	if onNode {
		return nil, host.Missing("none of the specified sources were found: %s", strings.Join(tried, ", "))
	}
	return nil, fmt.Errorf("each of the specified sources was %w: %s", fileroots.ErrNotFound, strings.Join(tried, ", "))
}

// allowsNext tells a candidate that is not there from one that is there and wrong.
func allowsNext(candidate Candidate, located bool, err error) bool {
	if errors.Is(err, errUnsigned) {
		return false
	}
	if IsRemote(candidate.URL) {
		_, wrong := errors.AsType[host.DigestError](err)
		return !wrong && !errors.Is(err, host.ErrDeferred) && !errors.Is(err, ErrNoHash)
	}
	return !located && (errors.Is(err, fileroots.ErrNotFound) || errors.Is(err, fs.ErrNotExist))
}

// ErrNoHash refuses a download that nothing could verify.
var ErrNoHash = errors.New("please set source_hash or set skip_verify to True")

func (s Source) resolve(ctx context.Context, env *minion.Env, candidate Candidate, destination string) (*File, error) {
	file, err := s.locate(env, candidate.URL)
	if err != nil {
		return nil, err
	}
	hash := strings.TrimSpace(cmp.Or(candidate.Hash, s.Hash))
	if s.Signature.given {
		file.signed = &s
	}
	trusted := s.SkipVerify || s.TrustRoots && file.InRoots != nil
	switch {
	case s.HashSignature.given && hash == "":
		err = fmt.Errorf("%w: source_hash_sig needs source_hash", errUnsigned)
	case trusted && !s.HashSignature.given:
	case hash != "":
		file.Digest, err = s.ExpectedDigest(ctx, env, hash, candidate.URL, destination)
	case file.Remote && !s.UseETag:
		err = fmt.Errorf("Unable to verify upstream hash of source file %s, %w", file, ErrNoHash) //nolint:staticcheck // Salt's words
	}
	return file, err
}

func (s Source) locate(env *minion.Env, url string) (*File, error) {
	file, err := Locate(env, url)
	if err != nil {
		return nil, err
	}
	file.skipTLSVerify = s.VerifySSL != nil && !*s.VerifySSL
	return file, nil
}
