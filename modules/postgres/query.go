package postgres

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
)

type queryCall struct {
	Query string `salt:"query,required" doc:"One statement that returns rows."`
	Server
	Write bool `salt:"write" doc:"The statement changes something, so that a dry run leaves it out."`
}

// Call runs in a template's preview too, where the server refuses to write.
func (c *queryCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	// As a literal, the query is safe from psql's own commands and variables.
	copying := "COPY (" + strings.TrimRight(c.Query, "; \t\r\n") + "\n) TO STDOUT WITH CSV HEADER"
	script := "SELECT " + literal(copying) + ` \gexec`
	if c.Write {
		script = "SET default_transaction_read_only = off;\n" + script
	} else if !h.RunMode().IsReal() {
		script = "SET default_transaction_read_only = on;\n" + script
	}
	answer, err := c.psql(env, script, func(command host.Command) (string, error) {
		command.Authored = !c.Write
		result, err := h.Run(ctx, command) // tool.Run would trim the last rows, if they are NULL
		if err == nil && result.Status != 0 {
			err = tool.Failure{Program: command.Argv[0], Result: result}
		}
		return result.Stdout, err
	})
	if err != nil {
		return nil, err
	}
	return parseRows(answer)
}

// parseRows returns a mapping of texts for each row below the header.
func parseRows(answer string) (value.Value, error) {
	lines, err := readCSV(answer)
	if err != nil {
		return nil, fmt.Errorf("psql did not answer in CSV: %w", err)
	}
	rows := value.NewList()
	for i := 1; i < len(lines); i++ {
		row := value.NewDict()
		for column, name := range lines[0] {
			row.With(name, value.Str(lines[i][column]))
		}
		rows.Append(row)
	}
	return rows, nil
}

// readCSV keeps the empty lines, each of which is a row whose only column is NULL.
func readCSV(text string) (lines [][]string, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	for {
		line, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
		for at := reader.InputOffset(); strings.HasPrefix(text[at:], "\n"); at++ {
			lines = append(lines, make([]string, len(line)))
		}
	}
}

type versionCall struct{ Server }

func (c *versionCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	version, err := c.look(ctx, env, "SHOW server_version")
	if err != nil {
		return connection.Survive(env, value.None, err)
	}
	return value.Str(version), nil
}
