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
.IR /usr/share/doc/gosalt/README.md .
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
	names := listedCommands(text)
	if err != nil || len(names) == 0 {
		return section(command, text), err
	}
	var sections strings.Builder
	for _, name := range names {
		// Cobra's own command explains at length what the package has done already.
		if name == "completion" {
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

// listedCommands returns the names below "Commands:", and below headings such as "For operators:".
func listedCommands(help string) (names []string) {
	for paragraph := range strings.SplitSeq(help, "\n\n") {
		heading, listing, _ := strings.Cut(paragraph, ":\n")
		if heading != "Commands" && !strings.HasPrefix(heading, "For ") {
			continue
		}
		for line := range strings.Lines(listing) {
			names = append(names, strings.Fields(line)[0])
		}
	}
	return names
}

func section(command []string, help string) string {
	var usage, prose, examples, flags string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(help), "\n\n") {
		heading, body, _ := strings.Cut(paragraph, ":")
		switch heading {
		case "Usage":
			usage = ".B " + roffLines(body)
		case "Examples":
			examples = ".PP\n.nf\n.RS\n" + roffLines(body) + ".RE\n.fi\n"
		case "Flags", "Options":
			flags = flagList(body)
		default:
			prose += ".PP\n" + roffLines(paragraph)
		}
	}
	return ".SS " + strings.Join(command, " ") + "\n" + usage + prose + examples + flags
}

func flagList(listing string) string {
	var list strings.Builder
	for line := range strings.Lines(strings.Trim(listing, "\n")) {
		text := strings.TrimSpace(line)
		// A flag stands at most six columns in. A line that continues its meaning may start with a dash too.
		switch {
		case strings.HasPrefix(line, "       "):
			list.WriteString(roffLines(text))
		case !strings.HasPrefix(text, "-h, --help"):
			name, meaning, _ := strings.Cut(text, "  ")
			list.WriteString(".TP\n.B " + roffLines(name) + roffLines(meaning))
		}
	}
	return list.String()
}

func roffLines(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines.WriteString(roff(strings.TrimSpace(line)) + "\n")
	}
	return lines.String()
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
