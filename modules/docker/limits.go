package docker

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// ulimits are NAME=soft:hard.
type ulimits []string

func (u *ulimits) DecodeArg(given value.Value) (err error) {
	written := value.NewList()
	for _, member := range members(given) {
		if textAt(member, "Name") != "" {
			member = value.Str(u.read(value.NewList(member))[0])
		}
		written.Append(member)
	}
	*u, err = each(written, "=", func(word string) ([]string, error) {
		parts := regexp.MustCompile(`^([a-z]+)=(-?\d+)(?::(-?\d+))?$`).FindStringSubmatch(word)
		if parts == nil {
			return nil, fmt.Errorf("%q is no limit such as nofile=1024 or nofile=1024:4096", word)
		}
		return []string{parts[1] + "=" + parts[2] + ":" + cmp.Or(parts[3], parts[2])}, nil
	})
	return err
}

func (ulimits) read(inspected value.Value) []string {
	return formatted(inspected, "%s=%s:%s", "Name", "Soft", "Hard")
}

// rates are DEVICE:amount, for a rate or a weight.
type rates []string

func (r *rates) DecodeArg(given value.Value) (err error) {
	*r, err = each(given, ":", func(word string) ([]string, error) {
		device, written := cutLast(word)
		amount, err := parseSize(written)
		return []string{fmt.Sprint(device, ":", amount)}, err
	})
	return err
}

func (rates) read(inspected value.Value) []string {
	var words []string
	for _, item := range itemsOf(inspected) {
		words = append(words, textAt(item, "Path")+":"+textAt(item, "Rate")+textAt(item, "Weight"))
	}
	return words
}

// restart is a policy other than the default, no.
type restart []string

func (r *restart) DecodeArg(given value.Value) error {
	if _, isMapping := given.(*value.Dict); isMapping {
		given = value.Str(strings.Join(r.read(given), ""))
	}
	policy := strings.TrimSuffix(textAt(given, ""), ":0")
	if !regexp.MustCompile(`^(|no|always|unless-stopped|on-failure(:\d+)?)$`).MatchString(policy) {
		return args.Mismatch("no, always, unless-stopped, on-failure or on-failure:COUNT", given)
	}
	*r = without([]string{policy}, []string{"", "no"})
	return nil
}

func (restart) read(inspected value.Value) []string {
	policy := strings.TrimSuffix(textAt(inspected, "Name")+":"+textAt(inspected, "MaximumRetryCount"), ":")
	return without([]string{policy}, []string{"", "no"})
}

// health holds pairs such as interval=30s, whose keys end the names of flags. An empty cmd turns the check off.
type health []string

func (h *health) DecodeArg(given value.Value) error {
	var mapping *value.Dict
	if err := args.Decode(&mapping, given); err != nil {
		return err
	}
	for key, item := range mapping.All() {
		word, err := healthWord(value.Text(key), item)
		if err != nil {
			return err
		}
		if value.Truth(item) {
			*h = append(*h, word)
		}
	}
	return nil
}

func (health) read(inspected value.Value) []string {
	var words []string
	for _, entry := range entriesOf(inspected) {
		word, err := healthWord(value.Text(entry.Key), entry.Value)
		if err == nil && value.Truth(entry.Value) {
			words = append(words, word)
		}
	}
	return words
}

func healthWord(key string, given value.Value) (string, error) {
	name := strings.ReplaceAll(strings.ToLower(key), "_", "")
	if name == "test" {
		return "cmd=" + healthCommand(given), nil
	}
	var amount int64
	if err := args.Decode(&amount, given); err != nil && !value.IsNone(given) {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	switch name {
	case "retries":
		return fmt.Sprint("retries=", amount), nil
	case "interval", "timeout", "startperiod", "startinterval":
		return strings.Replace(name, "start", "start-", 1) + "=" + time.Duration(amount).String(), nil
	}
	return "", fmt.Errorf("unknown key %s; use test, interval, timeout, retries and start_period", key)
}

// healthCommand is a line for a shell, which is the only form that docker's flag has.
func healthCommand(given value.Value) string {
	words := value.Texts(itemsOf(given))
	switch {
	case len(words) == 0:
		return value.Text(given)
	case words[0] == "NONE":
		return ""
	case words[0] == "CMD-SHELL":
		return strings.Join(words[1:], " ")
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	return strings.Join(converted(words[1:], quote), " ")
}
