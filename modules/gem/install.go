package gem

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Name is a gem's, or the path of its file. It cannot be taken for an option.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if !regexp.MustCompile(`^(\w[\w.-]*(:\S+)?|/.*\.gem)$`).MatchString(text) {
		return args.Mismatch("a gem's name, or the absolute path of a .gem file", given)
	}
	*n = Name(text)
	return nil
}

// Identify returns the gem's own name, and the version that a file or a name such as rake:13.0.6 has.
func (n Name) Identify(view host.FileView) (name, version string, err error) {
	if n[0] != '/' {
		name, version, _ = strings.Cut(string(n), ":")
		return name, version, nil
	}
	content, err := view.Content(host.Path("/").Join(string(n)))
	if err != nil {
		return "", "", err
	}
	archive, err := content.Open()
	if err != nil {
		return "", "", err
	}
	defer archive.Close()
	// The metadata is YAML with Ruby's tags, which starts with these two.
	fields := regexp.MustCompile(`(?m)^name: ['"]?([\w.-]+)['"]?\nversion: .*\n +version: ['"]?([\w.-]+)`)
	found := fields.FindStringSubmatch(metadata(archive))
	if found == nil {
		return "", "", fmt.Errorf("%s is no gem: it has no metadata with a name and a version", n)
	}
	return found[1], found[2], nil
}

// metadata returns its start, or nothing.
func metadata(archive io.Reader) string {
	const enough = 4096
	members := tar.NewReader(archive)
	for {
		member, err := members.Next()
		if err != nil {
			return ""
		}
		if member.Name != "metadata.gz" {
			continue
		}
		unpacked, err := gzip.NewReader(members)
		if err != nil {
			return ""
		}
		text, _ := io.ReadAll(io.LimitReader(unpacked, enough))
		return string(text)
	}
}

// Installation holds the arguments of gem install.
type Installation struct {
	Ruby
	Requirement Requirement `salt:"version" doc:"A version, or conditions such as ~> 2.1 or >= 1, < 3."`
	RDoc        bool        `salt:"rdoc" doc:"Make the documentation in HTML."`
	RI          bool        `salt:"ri" doc:"Make the documentation for ri."`
	Prereleases bool        `salt:"pre_releases" doc:"Allow a version that is not yet released."`
	Proxy       Source      `salt:"proxy" doc:"The URL of a proxy."`
	Source      Source      `salt:"source" doc:"The URL of a further server of gems."`
}

// Install returns what gem prints.
func (i Installation) Install(ctx context.Context, h host.Host, names ...Name) (string, error) {
	words := append([]string{"install", "--no-document"}, texts(names)...)
	add := func(given bool, word string) {
		if given {
			words = append(words, word)
		}
	}
	add(i.Requirement != "", "--version="+string(i.Requirement))
	add(i.RDoc && i.RI, "--document=rdoc,ri")
	add(i.RDoc && !i.RI, "--document=rdoc")
	add(i.RI && !i.RDoc, "--document=ri")
	add(i.Prereleases, "--prerelease")
	add(i.Proxy != "", "--http-proxy="+string(i.Proxy))
	add(i.Source != "", "--source="+string(i.Source))
	return i.run(ctx, h, words...)
}

// Uninstall removes all versions, with their programs. It fails for a gem that another needs.
func (r Ruby) Uninstall(ctx context.Context, h host.Host, names ...Name) (string, error) {
	words := []string{"uninstall", "--all", "--executables", "--abort-on-dependent"}
	return r.run(ctx, h, append(words, texts(names)...)...)
}

func texts(names []Name) []string { return value.Texts(value.Strings(names).Items) }
