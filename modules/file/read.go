package file

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// HashOf returns the hex digest of a file.
func HashOf(view host.FileView, path host.Path, algorithm string) (string, error) {
	content, err := view.Content(path)
	if err != nil {
		return "", err
	}
	digest, err := host.DigestOf(content, algorithm)
	return digest.Hex, err
}

func (s Subject) content(view host.View) (host.Content, error) {
	path, err := s.Path.On(view)
	if err != nil {
		return nil, err
	}
	return view.Content(path)
}

func (s Subject) hash(view host.View, algorithm string) (string, error) {
	path, err := s.Path.On(view)
	if err != nil {
		return "", err
	}
	return HashOf(view, path, algorithm)
}

type readCall struct {
	Subject
	Binary bool `salt:"binary" doc:"Return bytes instead of text."`
}

func (c *readCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	content, err := c.content(h)
	if err != nil {
		return nil, err
	}
	data, err := cp.Load(content)
	if err != nil || c.Binary {
		return value.Bytes(data), err
	}
	if !utf8.ValidString(data) {
		return nil, fmt.Errorf("%s is not UTF-8 text; set binary", c.Path)
	}
	return value.Str(withoutReturns(data)), nil
}

type hashCall struct {
	Subject
	Algorithm string `salt:"form" default:"sha256" doc:"The hash: md5, sha1, sha224, sha256, sha384 or sha512."`

	_ args.Inert `salt:"chunk_size"`
}

func (c *hashCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	sum, err := c.hash(h, c.Algorithm)
	return value.Str(sum), err
}

type checkHashCall struct {
	Subject
	Hash string `salt:"file_hash,required" doc:"The digest, as hex, algorithm=hex or algorithm:hex."`
}

func (c *checkHashCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	digest, err := cp.ParseDigest(strings.Replace(c.Hash, ":", "=", 1))
	if err != nil {
		return nil, err
	}
	sum, err := c.hash(h, digest.Algorithm)
	return value.Bool(sum == digest.Hex), err
}

type sourceSumCall struct {
	Destination string `salt:"file_name" doc:"A path to look for in a file of checksums."`
	Source      string `salt:"source" doc:"A URL to look for in it."`
	Hash        string `salt:"source_hash,required" doc:"A digest, or the URL or path of a file of checksums."`
	HashName    string `salt:"source_hash_name" doc:"The name to look for first."`
	cp.Environment
	VerifySSL *bool `salt:"verify_ssl" doc:"Set to false to accept any certificate."`
	cp.Signing
}

func (c *sourceSumCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	source := cp.Source{HashName: c.HashName, VerifySSL: c.VerifySSL, Signing: c.Signing}
	digest, err := source.ExpectedDigest(ctx, env.In(c.Saltenv), c.Hash, c.Source, c.Destination)
	return cp.DigestDict(digest), err
}

type diffCall struct {
	First  string `salt:"file1,required" doc:"The old file, as a path or URL."`
	Second string `salt:"file2,required" doc:"The new one."`
	cp.Environment
	ShowNames bool `salt:"show_filenames" default:"true" doc:"Set to false to leave the names out of the header."`
	Showing

	_ args.Unsupported `salt:"source_hash_file1|source_hash_file2|ignore_ordering|ignore_whitespace|ignore_comment_characters"`
	_ args.Inert       `salt:"template"`
}

func (c *diffCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	old, oldErr := cp.Fetch(ctx, env.In(c.Saltenv), c.First)
	updated, updatedErr := cp.Fetch(ctx, env.In(c.Saltenv), c.Second)
	if err := cmp.Or(oldErr, updatedErr); err != nil {
		return nil, err
	}
	if same, err := host.SameContent(old, updated); same || err != nil {
		return value.Str(""), err
	}
	diff, err := c.Disclosure(env, isPrivateSource(env, c.First) || isPrivateSource(env, c.Second)).Diff(old, updated)
	if hunks, ok := strings.CutPrefix(diff, diffHeader); ok && c.ShowNames {
		diff = fmt.Sprintf("--- %s\n+++ %s\n%s", cp.Redact(c.First), cp.Redact(c.Second), hunks)
	}
	return value.Str(diff), err
}

func isPrivateSource(env *minion.Env, location string) bool {
	source, err := cp.Locate(env, location)
	if err != nil || source.Local == "" {
		return false
	}
	info, err := env.View().Stat(source.Local)
	return err != nil || IsPrivate(env.View(), source.Local, info, nil)
}

type templateCall struct {
	Text string `salt:"contents,required" doc:"The template."`
	cp.Templating
	cp.Environment
}

func (c *templateCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	text, err := c.RenderText(ctx, env.In(c.Saltenv), "contents", c.Text, nil)
	return value.Str(text), err
}
