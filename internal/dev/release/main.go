// Command release builds gosalt's binaries, packages and checksums. Run it from the top of a clone:
//
//	go run ./internal/dev/release
//
// The same commit, Go and nfpm give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

func main() {
	architectures := flag.String("arch", "amd64,arm64", "the `architectures` of Linux to build for")
	out := flag.String("o", "dist", "the `directory` to write to")
	flag.Parse()
	if err := release(*out, strings.Split(*architectures, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out string, architectures []string) error {
	if _, err := exec.LookPath("nfpm"); err != nil {
		return fmt.Errorf("%w; docs/install.md says how to get it", err)
	}
	stage, err := os.MkdirTemp("", "gosalt-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	own := filepath.Join(stage, "gosalt")
	if err := compile(own, runtime.GOOS, runtime.GOARCH); err != nil {
		return err
	}
	commit, err := stampOf(own)
	if err != nil {
		return err
	}
	if err := writeGuides(own, stage, commit); err != nil {
		return err
	}
	results := filepath.Join(stage, "results")
	for _, arch := range architectures {
		// The fleet looks for this name beside the running gosalt.
		binary := filepath.Join(results, "gosalt-linux-"+arch)
		if err := compile(binary, "linux", arch); err != nil {
			return err
		}
		if err := pack(binary, arch, stage, commit); err != nil {
			return err
		}
	}
	return deliver(results, out)
}

// run returns a command's output. Its complaints go to standard error.
func run(environment []string, program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...)
	command.Env, command.Stderr = append(os.Environ(), environment...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), nil
}

// compile overrides those of the user's settings that would change the binary.
func compile(binary, system, arch string) error {
	_, err := run([]string{"GOOS=" + system, "GOARCH=" + arch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath"},
		"go", "build", "-buildvcs=true", "-ldflags=-s -w", "-o", binary, "./cmd/gosalt")
	return err
}

// stamp identifies the commit that is released.
type stamp struct {
	version string
	time    time.Time
}

func stampOf(binary string) (stamp, error) {
	build, err := buildinfo.ReadFile(binary)
	if err != nil {
		return stamp{}, err
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.time" {
			committed, err := time.Parse(time.RFC3339, setting.Value)
			return stamp{packageVersion(build.Main.Version), committed}, err
		}
	}
	return stamp{}, errors.New("the build names no commit: release from a git clone, not from a linked work tree or an archive")
}

// packageVersion spells a module's version so that dpkg and rpm sort it as Go does: a tilde comes before the release.
func packageVersion(module string) string {
	return strings.ReplaceAll(strings.Replace(strings.TrimPrefix(module, "v"), "-", "~", 1), "-", ".")
}

// writeGuides writes the man page and the shells' completions into a folder.
func writeGuides(gosalt, folder string, commit stamp) error {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		script, err := run(nil, gosalt, "completion", shell)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, "completion."+shell), []byte(script), 0o644); err != nil {
			return err
		}
	}
	page, err := manPage(commit, func(command []string) (string, error) {
		return run([]string{"SALT_CONFIG_DIR=", "SALT_SALTFILE="}, gosalt, append(command, "--help")...)
	})
	if err != nil {
		return err
	}
	return writeCompressed(filepath.Join(folder, "gosalt.1.gz"), page)
}

// pack writes the packages beside the binary.
func pack(binary, arch, stage string, commit stamp) error {
	environment := []string{
		"BINARY=" + binary, "ARCH=" + arch, "STAGE=" + stage, "VERSION=" + commit.version,
		"SOURCE_DATE_EPOCH=" + strconv.FormatInt(commit.time.Unix(), 10),
	}
	for _, format := range []string{"deb", "rpm"} {
		_, err := run(environment, "nfpm", "package", "--config", "internal/dev/release/nfpm.yaml", "--packager", format, "--target", filepath.Dir(binary))
		if err != nil {
			return err
		}
	}
	return nil
}

// deliver copies the results to out, and lists them there in SHA256SUMS.
func deliver(results, out string) error {
	files, err := os.ReadDir(results)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(results, file.Name()))
		if err != nil {
			return err
		}
		mode := os.FileMode(0o644)
		if filepath.Ext(file.Name()) == "" {
			mode = 0o755
		}
		if err := os.WriteFile(filepath.Join(out, file.Name()), content, mode); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), file.Name())
	}
	fmt.Print(&sums)
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}
