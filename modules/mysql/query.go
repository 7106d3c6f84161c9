package mysql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// Script is SQL of an author's, as the client reads it.
type Script struct {
	text string
	// isQuestion marks one statement that only reads, which a template may run in a preview too.
	isQuestion bool
}

// delimiter stands in for the semicolon, so that the client leaves the body of a procedure whole.
const delimiter = "$gosalt$"

// Query is sent to the server in one piece.
func Query(query string) Script {
	query = strings.TrimRight(query, "; \t\r\n")
	isQuestion := regexp.MustCompile(`(?i)^\s*(SELECT|SHOW|DESC)`).MatchString(query) && !strings.Contains(query, ";")
	return Script{text: "DELIMITER " + delimiter + "\n" + query + "\n" + delimiter, isQuestion: isQuestion}
}

// QueryFile reads statements that end in semicolons, from a path or a URL.
func QueryFile(ctx context.Context, env *minion.Env, location string) (Script, error) {
	content, err := cp.Fetch(ctx, env, location)
	if err != nil {
		return Script{}, err
	}
	text, err := cp.Load(content)
	if err != nil {
		return Script{}, err
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return Script{text: text + "\n;"}, nil
}

// Result is what the last statement of a script gave.
type Result struct {
	// Rows holds texts and None, by column. It is nil if no statement was one that returns rows.
	Rows     []*value.Dict
	Affected int
	Elapsed  time.Duration
}

// Execute stops at the first statement that fails.
func (s Server) Execute(
	ctx context.Context, env *minion.Env, h host.Host, database string, script Script,
) (Result, error) {
	text := script.text + "\nDELIMITER ;\nSELECT ROW_COUNT() AS affected"
	if script.isQuestion && !h.RunMode().IsReal() {
		text = "SET SESSION TRANSACTION READ ONLY;\n" + text
	}
	start := time.Now()
	answer, err := s.client(env, text, func(command host.Command) (string, error) {
		command.Argv = append(command.Argv, "--xml", "--comments")
		if database != "" {
			command.Argv = append(command.Argv, "--database="+database)
		}
		command.Authored = script.isQuestion
		return tool.Run(ctx, h, command)
	})
	if err != nil {
		return Result{}, err
	}
	result := Result{Elapsed: time.Since(start)}
	sets := parseResultSets(answer)
	if len(sets) > 1 {
		result.Rows = sets[len(sets)-2]
	}
	if len(sets) > 0 && len(sets[len(sets)-1]) > 0 {
		result.Affected, _ = strconv.Atoi(value.Text(value.OrNone(sets[len(sets)-1][0].Field("affected"))))
	} else if !h.RunMode().IsOffline() {
		return Result{}, errors.New("the SQL ends inside a quote or a comment")
	}
	return result, nil
}

// parseResultSets reads the client's XML, which may hold bytes that no XML parser takes.
func parseResultSets(answer string) [][]*value.Dict {
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&")
	field := regexp.MustCompile(`<field name="([^"]*)"(?: xsi:nil="true" /(>)|>([^<]*))`)
	var sets [][]*value.Dict
	for _, set := range strings.Split(answer, "<resultset ")[1:] {
		rows := []*value.Dict{}
		for _, text := range strings.Split(set, "<row>")[1:] {
			row := value.NewDict()
			for _, match := range field.FindAllStringSubmatch(text, -1) {
				var item value.Value = value.Str(unescape.Replace(match[3]))
				if match[2] != "" {
					item = value.None
				}
				name := unescape.Replace(match[1])
				for row.Field(name) != nil {
					name = "." + name // a join may give two columns one name
				}
				row.With(name, item)
			}
			rows = append(rows, row)
		}
		sets = append(sets, rows)
	}
	return sets
}

// Dict is Salt's account of a query, in which shape gives each row its form.
func (r Result) Dict(shape func(row *value.Dict) value.Value) *value.Dict {
	timing := value.NewDict().With("human", value.Str(r.Elapsed.Round(time.Millisecond).String())).
		With("raw", value.Str(fmt.Sprintf("%.5f", r.Elapsed.Seconds())))
	answer := value.NewDict().With("query time", timing)
	if r.Rows == nil {
		return answer.With("rows affected", value.Int(max(r.Affected, 0)))
	}
	columns := value.NewList()
	results := value.NewList()
	for i, row := range r.Rows {
		results.Append(shape(row))
		if i == 0 {
			columns = value.Strings(slices.Collect(row.Names()))
		}
	}
	return answer.With("rows returned", value.Int(len(r.Rows))).With("columns", columns).With("results", results)
}
