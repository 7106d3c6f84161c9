package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

const manOpening = `.TH GOSALT 1 "%s" "gosalt" "User Commands"
.nh
.ad l
.SH NAME
gosalt \- apply Salt formulas, with pillar from a reclass model
.SH SYNOPSIS
.B gosalt
.I COMMAND
[flags] [arguments]
.SH COMMANDS
`

const manClosing = `.SH EXIT STATUS
0 if all is well, 1 if a state failed or an error was found, 2 for a wrong command line, and with
.B \-\-exit\-code
3 if something changed or would.
.B call
and
.B reclass
exit as salt\-call and reclass do.
.SH FILES
.TP
.I gosalt.yml
A project's settings, which
.B gosalt doc settings
lists.
.TP
.I /etc/salt
The settings of
.BR call ,
and of the other commands outside a project.
.TP
.I /etc/gosalt/age.key
The key that opens secrets.
.TP
.I /var/lib/gosalt
The journal.
.TP
.I /var/cache/gosalt
Verified downloads.
.SH SEE ALSO
The manual, which starts at
.IR /usr/share/doc/gosalt/operating.md .
`

// helpSource returns what a command, given by its words after gosalt, prints for --help.
type helpSource func(command []string) (string, error)

// manPage returns gosalt(1). It is made from the help, which unlike cobra's tree covers call and reclass too.
func manPage(commit stamp, help helpSource) (string, error) {
	commands, err := describe(nil, help)
	return fmt.Sprintf(manOpening, commit.time.Format(time.DateOnly)) + commands + manClosing, err
}

// describe returns the section of a command or, if it has commands below it, theirs.
func describe(command []string, help helpSource) (string, error) {
	text, err := help(command)
	_, listing, hasCommands := strings.Cut(text, "Available Commands:\n")
	if err != nil || !hasCommands {
		return section(command, text), err
	}
	listing, _, _ = strings.Cut(listing, "\n\n")
	var sections strings.Builder
	for line := range strings.Lines(listing) {
		name := strings.Fields(line)[0]
		// Cobra's own commands explain at length what the package has done already.
		if name == "help" || name == "completion" {
			continue
		}
		below, err := describe(append(slices.Clip(command), name), help)
		if err != nil {
			return "", err
		}
		sections.WriteString(below)
	}
	return sections.String(), nil
}

func section(command []string, help string) string {
	var usage, prose, flags string
	for line := range strings.Lines(strings.Replace(help, "Usage:\n ", "Usage:", 1)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "", line == "Flags:", line == "Options:", strings.HasPrefix(line, "-h, --help"):
		case strings.HasPrefix(line, "Usage: "):
			usage = ".B " + roff(strings.TrimPrefix(line, "Usage: ")) + "\n"
		case strings.HasPrefix(line, "-"):
			name, meaning, _ := strings.Cut(line, "  ")
			flags += ".TP\n.B " + roff(name) + "\n" + roff(strings.TrimSpace(meaning)) + "\n"
		default:
			prose += roff(line) + "\n"
		}
	}
	if prose != "" {
		prose = ".PP\n" + prose
	}
	return ".SS " + strings.Join(command, " ") + "\n" + usage + prose + flags
}

// roff keeps text as it is typed. \& stops a leading dot from being a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`).Replace(text)
}

func writeCompressed(path, text string) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	return errors.Join(err, writer.Close(), os.WriteFile(path, packed.Bytes(), 0o644))
}
