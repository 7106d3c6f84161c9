package augeas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// Change is one of Salt's commands, in the words of augtool.
type Change struct {
	command string
	words   []string
	// paths are the places among words of those that a context completes.
	paths []int
}

func (c *Change) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	words, err := shellwords.Split(text)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return errors.New("a command is empty")
	}
	*c = Change{command: words[0], words: words[1:], paths: []int{0}}
	switch fmt.Sprint(c.command, " ", len(c.words)) {
	case "set 2", "setm 3":
	case "set 1":
		c.command = "clear"
	case "setm 2":
		c.command = "clearm"
	case "rm 1", "remove 1":
		c.command = "rm"
	case "mv 2", "move 2":
		c.paths = []int{0, 1}
	case "ins 3", "insert 3":
		c.paths = []int{2}
		if c.words[1] != "before" && c.words[1] != "after" {
			return errors.New("ins takes a label, then before or after, then a path")
		}
	default:
		return fmt.Errorf("cannot use %s with %s; the commands are set PATH [VALUE], setm BASE SUB [VALUE], "+
			"mv FROM TO, ins LABEL before|after PATH and rm PATH", c.command, phrase.Count(len(c.words), "word"))
	}
	return nil
}

// within returns the change with its paths made whole.
func (c Change) within(context string) Change {
	context = strings.TrimRight(context, "/")
	c.words = slices.Clone(c.words)
	for _, at := range c.paths {
		path := c.words[at]
		if context != "" && !strings.HasPrefix(path, top+"/") {
			c.words[at] = strings.TrimSuffix(context+"/"+strings.TrimLeft(path, "/"), "/")
		}
	}
	return c
}

// line quotes each word, so that none can start another command.
func line(command string, words ...string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)
	for _, word := range words {
		command += ` "` + verbatim(escaper.Replace(word)) + `"`
	}
	return command + "\n"
}

// verbatim guards the bytes that readline would take for editing keys. augtool reads through it even from a pipe.
func verbatim(text string) string {
	const controlV = 0x16
	var guarded []byte
	for _, char := range []byte(text) {
		if char < ' ' || char > '~' {
			guarded = append(guarded, controlV)
		}
		guarded = append(guarded, char)
	}
	return string(guarded)
}
