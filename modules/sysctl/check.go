package sysctl

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/kit/sysconf"
)

// checkValue stands in for the kernel, which can judge a value only by taking it. A parameter that holds
// whole numbers takes nothing else.
func (s Setting) checkValue(view host.View) error {
	name := dotted(s.Name)
	lowest, highest, known := bounds(name)
	if !known && !holdsNumbers(view, name) {
		return nil
	}
	words := strings.Fields(s.Value)
	if len(words) == 0 {
		return errors.New("it takes a whole number")
	}
	for _, word := range words {
		number, ok := wholeNumber(word)
		switch {
		case !ok:
			return errors.New("it takes only whole numbers")
		case known && (number < lowest || number > highest):
			return fmt.Errorf("it takes numbers from %d to %d", lowest, highest)
		}
	}
	return nil
}

// wholeNumber reads a number as the kernel does. One past the largest signed number counts as that.
func wholeNumber(word string) (number int64, ok bool) {
	if !regexp.MustCompile(`^-?(0[xX][0-9a-fA-F]+|[0-9]+)$`).MatchString(word) {
		return 0, false
	}
	number, err := strconv.ParseInt(word, 0, 64)
	if errors.Is(err, strconv.ErrRange) {
		_, err = strconv.ParseUint(word, 0, 64)
	}
	return number, err == nil
}

// holdsNumbers goes by the kernel's present value, apart from the texts and lists that can look like a number.
func holdsNumbers(view host.View, name string) bool {
	if regexp.MustCompile(`(name|pattern|mask|bitmap|_ports|cpus)$`).MatchString(name) {
		return false
	}
	current, err := get(view, name)
	if err != nil || !sysconf.HasKernel(view) {
		return false
	}
	return isNumbers(current)
}

func isNumbers(text string) bool { return regexp.MustCompile(`^-?\d+(\s+-?\d+)*$`).MatchString(text) }

// bounds knows the parameters that are set most often.
func bounds(name string) (lowest, highest int64, known bool) {
	switch name {
	case "kernel.dmesg_restrict", "fs.protected_hardlinks", "fs.protected_symlinks":
		return 0, 1, true
	case "vm.overcommit_memory", "vm.panic_on_oom", "kernel.kptr_restrict", "fs.suid_dumpable", "fs.protected_fifos", "fs.protected_regular":
		return 0, 2, true
	case "kernel.yama.ptrace_scope":
		return 0, 3, true
	case "vm.dirty_ratio", "vm.dirty_background_ratio":
		return 0, 100, true
	case "vm.swappiness":
		return 0, 200, true
	case "net.ipv4.ip_default_ttl":
		return 1, 255, true
	case "net.ipv4.ip_local_port_range":
		return 1, math.MaxUint16, true
	case "net.core.somaxconn", "vm.max_map_count":
		return 0, math.MaxInt32, true
	case "net.ipv4.ip_forward", "net.ipv6.conf.all.forwarding", "net.bridge.bridge-nf-call-iptables":
		return math.MinInt32, math.MaxInt32, true
	}
	return 0, 0, false
}
