package journal

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
)

// Stamp says who started a run, and with what.
type Stamp struct {
	// Node is the name that the machine went by.
	Node string `json:"node,omitempty"`
	User string `json:"user,omitempty"`
	// From is the controller, or the address of the login that a local run came by, or this machine.
	From string `json:"from,omitempty"`
	// Remotes names the commits of gitfs_remotes and of git pillars.
	Remotes string `json:"remotes,omitempty"`
	Revision
}

// Revision is the state of a git checkout. It is zero for a project outside of one.
type Revision struct {
	Commit    string    `json:"commit,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
	Dirty     bool      `json:"dirty"`
	// Fingerprint covers all that git would look at, so that the next run can do without it.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// String is short, and marks a dirty tree as git describe does.
func (r Revision) String() string {
	if r.Dirty {
		return fmt.Sprintf("%.10s-dirty", r.Commit)
	}
	return fmt.Sprintf("%.10s", r.Commit)
}

// Person returns who is behind this process, looking through sudo, doas and su.
func Person() string {
	uid := strconv.Itoa(os.Getuid())
	if uid == "0" {
		if name := cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("DOAS_USER")); name != "" {
			return name
		}
		const noLogin = "4294967295"
		login, err := os.ReadFile("/proc/self/loginuid")
		if err != nil || string(login) == noLogin {
			return "root"
		}
		uid = string(login)
	}
	account, err := user.LookupId(uid)
	if err != nil {
		return uid
	}
	return account.Username
}

// logPatience bounds the wait for a logger that has stopped reading.
const logPatience = time.Second

// Announce sends a run to the system log whose socket lies below root. Many containers have none.
func Announce(root host.Path, run Entry) {
	// The facility is user, and the level notice, or else info.
	priority := 1<<3 | 5
	if run.OK() && run.Changed == 0 && AppliesTree(run.Command) {
		priority++
	}
	result := "ok"
	if !run.OK() {
		result = "failed"
	}
	message := fmt.Sprintf("<%d>gosalt[%d]: command=%s result=%s user=%s from=%s commit=%s dirty=%t "+
		"changed=%d failed=%d unchanged=%d\n", priority, os.Getpid(), word(run.Command), result, word(run.User),
		word(run.From), word(run.Commit), run.Dirty, run.Changed, run.Failed, run.Unchanged)
	socket := string(root.Join("dev/log"))
	if _, err := os.Stat(socket); err != nil {
		return
	}
	for _, network := range []string{"unixgram", "unix"} {
		if logger, err := net.DialTimeout(network, socket, logPatience); err == nil {
			_ = logger.SetDeadline(time.Now().Add(logPatience))
			_, _ = logger.Write([]byte(message))
			logger.Close()
			return
		}
	}
}

// word keeps a value from passing for another field or line.
func word(text string) string {
	if quoted := strconv.Quote(text); text == "" || len(quoted) != len(text)+2 || strings.ContainsAny(text, " =") {
		return quoted
	}
	return text
}
