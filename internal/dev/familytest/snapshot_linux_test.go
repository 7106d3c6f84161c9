package familytest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// snapshot maps each path, and each line that a family's own programs print, to what it is.
type snapshot map[string]string

func (a snapshot) differences(b snapshot) (lines []string) {
	all := maps.Clone(a)
	maps.Copy(all, b)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if a[key] != b[key] {
			lines = append(lines, fmt.Sprintf("%s: was %q, is %q", key, linesOnlyIn(a[key], b[key]), linesOnlyIn(b[key], a[key])))
		}
	}
	return lines[:min(len(lines), 20)]
}

func linesOnlyIn(text, other string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(strings.Split(other, "\n"), line) })
}

// ownFiles are the backups, locks and caches that programs keep for themselves, and the drafts that they leave when killed.
var ownFiles = regexp.MustCompile(`^/etc/(\w+-|\.pwd\.lock|ld\.so\.cache|\.updated)$|^/root/\.(augeas|cache|npm|local)\b|` +
	`\.dat-(old|new)$|/crontabs/tmp\.\w+$|\.gpg\.lock$|/\.#lk0x`)

func (s sequence) snapshot() snapshot {
	found := snapshot{}
	tops := "/etc /home /root /srv /opt /usr/local/lib /usr/bin/greeter /usr/lib/locale /var/spool /var/mail /var/cache/debconf /var/lib/apache2 /var/lib/dpkg/alternatives"
	for top := range strings.FieldsSeq(tops) {
		_ = filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err == nil && !ownFiles.MatchString(path) && info.Mode().Type() != fs.ModeSocket {
				found[path] = describe(path, info)
			}
			return nil
		})
	}
	for i, family := range slices.Compact(slices.Clone(s.families)) {
		if family.look == "" {
			continue
		}
		output, err := exec.Command("sh", "-c", family.look).CombinedOutput()
		found[fmt.Sprint("status ", i)] = fmt.Sprint(err)
		for line := range strings.Lines(string(output)) {
			found[family.file+": "+strings.TrimSpace(line)] += "listed "
		}
	}
	return found
}

// described spares the reading of a file that has not been touched.
var described = map[syscall.Stat_t]string{}

func describe(path string, info fs.FileInfo) string {
	stat := *info.Sys().(*syscall.Stat_t)
	stat.Atim = syscall.Timespec{}
	if known, isKnown := described[stat]; isKnown {
		return known
	}
	content, _ := os.Readlink(path)
	if info.Mode().IsRegular() {
		data, _ := os.ReadFile(path)
		content = string(data)
		if accountTables.MatchString(path) {
			content = sortedAccounts(content)
		} else if len(content) > 200 {
			content = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		}
	}
	for _, name := range []string{"system.posix_acl_access", "system.posix_acl_default"} {
		acl := make([]byte, 1024)
		if size, err := syscall.Getxattr(path, name, acl); err == nil {
			content += fmt.Sprintf(" %s=%x", name, acl[:size])
		}
	}
	description := fmt.Sprint(info.Mode(), " ", stat.Uid, " ", stat.Gid, " ", content)
	// The clock of files is coarse, so one that is this new may change again unseen.
	if time.Since(time.Unix(stat.Ctim.Unix())) > time.Second {
		described[stat] = description
	}
	return description
}

var accountTables = regexp.MustCompile(`^/etc/(passwd|g?shadow|group|sub[ug]id)$`)

// sortedAccounts allows for an account that is made again, and so comes last.
func sortedAccounts(table string) string {
	var lines []string
	for line := range strings.Lines(table) {
		last := strings.LastIndex(line, ":") + 1
		members := slices.Sorted(strings.SplitSeq(strings.TrimSpace(line[last:]), ","))
		lines = append(lines, line[:last]+strings.Join(members, ","))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
