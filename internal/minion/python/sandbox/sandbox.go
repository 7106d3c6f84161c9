// Package sandbox confines the Python that an offline command runs. It may read the project and Python's own
// installation, write only to a scratch folder, and open no socket. The kernel enforces that, as far as it can.
package sandbox

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Sandbox is the confinement of one project. It is safe for concurrent use.
type Sandbox struct {
	folders []string
	// sources is what may be read of the folders, and usual the program behind the python3 on the PATH.
	sources func() []string
	usual   func() string
}

// New returns a sandbox in which the folders may be read.
func New(folders []string) *Sandbox {
	s := &Sandbox{usual: sync.OnceValue(behindShim)}
	for _, folder := range folders {
		s.folders = append(s.folders, resolve(folder))
	}
	s.sources = sync.OnceValue(func() (paths []string) {
		for _, folder := range s.folders {
			paths = append(paths, withoutGit(folder)...)
		}
		return paths
	})
	return s
}

// access is what a confined process may reach, each path with all that lies below it.
type access struct{ list, read, write []string }

// Start runs a Python's command line in the sandbox. start must start the command, and scratch be an empty folder.
func (s *Sandbox) Start(command *exec.Cmd, scratch string, start func() error) error {
	if command.Err != nil {
		return command.Err
	}
	if command.Args[0] == "python3" && s.usual() != "" {
		command.Path = s.usual()
		command.Args[0] = s.usual()
	}
	command.Env = environment(scratch)
	read := slices.Concat(systemFiles(), s.installation(command.Path), s.sources())
	return confine(access{list: s.folders, read: read, write: []string{scratch, os.DevNull}}, start)
}

// behindShim asks the user's own python3 where it lies, since a shim such as pyenv's needs the user's home.
// An interpreter that the project's settings name is never run unconfined.
func behindShim() string {
	program, _ := exec.Command("python3", "-I", "-S", "-c", "import sys; print(sys.executable)").Output() // starting it again tells why not
	return strings.TrimSpace(string(program))
}

// environment leaves out all that a CI may keep its secrets in.
func environment(scratch string) []string {
	variables := []string{"HOME=" + scratch, "TMPDIR=" + scratch, "PYTHONUSERBASE=" + userBase()}
	for _, name := range []string{"PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH"} {
		if setting := os.Getenv(name); setting != "" {
			variables = append(variables, name+"="+setting)
		}
	}
	return variables
}

// userBase is where `pip install --user` puts packages.
func userBase() string {
	if base := os.Getenv("PYTHONUSERBASE"); base != "" {
		return base
	}
	return filepath.Join(os.Getenv("HOME"), ".local")
}

// systemFiles are what programs need to start.
func systemFiles() []string {
	settings, _ := filepath.Glob("/etc/python3*") // the pattern is well-formed
	return append(settings,
		"/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/dev/urandom", "/dev/zero",
		"/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/nsswitch.conf", "/etc/passwd", "/etc/group", "/etc/mime.types",
		"/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies",
	)
}

// installation returns the folders of an interpreter and its packages. A virtual environment's is a link to another.
func (s *Sandbox) installation(program string) []string {
	paths := []string{resolve(program), filepath.Join(userBase(), "lib")}
	for _, variable := range []string{"PYTHONPATH", "LD_LIBRARY_PATH"} {
		paths = append(paths, filepath.SplitList(os.Getenv(variable))...)
	}
	for _, path := range []string{program, resolve(program)} {
		prefix := filepath.Dir(resolve(filepath.Dir(path)))
		paths = append(paths, filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64"), filepath.Join(prefix, "pyvenv.cfg"))
	}
	// The project's own links may lead anywhere.
	return slices.DeleteFunc(paths, func(path string) bool {
		folder := resolve(filepath.Dir(path))
		return !filepath.IsAbs(path) || slices.ContainsFunc(s.folders, func(own string) bool { return strings.HasPrefix(folder+"/", own+"/") })
	})
}

// resolve returns a path as it is if it leads nowhere.
func resolve(path string) string {
	absolute, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// withoutGit returns the fewest paths that cover a folder but for each .git, where a CI's checkout keeps its token.
// It leaves out links, which the kernel judges by where they lead.
func withoutGit(folder string) []string {
	members, _ := os.ReadDir(folder) // what gosalt cannot list, Python cannot either
	var parts []string
	whole := true
	for _, member := range members {
		path := filepath.Join(folder, member.Name())
		switch {
		case member.Name() == ".git":
			whole = false
		case member.IsDir():
			inner := withoutGit(path)
			whole = whole && slices.Equal(inner, []string{path})
			parts = append(parts, inner...)
		case member.Type()&fs.ModeSymlink == 0:
			parts = append(parts, path)
		}
	}
	if whole {
		return []string{folder}
	}
	return parts
}
