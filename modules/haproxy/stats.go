package haproxy

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
)

// role is the column type of the statistics.
type role string

const (
	frontend role = "0"
	backend  role = "1"
	server   role = "2"
)

// row is a frontend, a backend or one of its servers.
type row struct {
	role        role
	proxy, name name
	status      string

	weight, sessions, queued, bytesIn, bytesOut int64
}

type stats []row

func (a admin) stats(ctx context.Context, view host.View) (stats, error) {
	answer, err := a.ask(ctx, view, "show stat")
	if err != nil {
		return nil, err
	}
	return parseStats(answer)
}

// parseStats finds the columns by their headings, since each release adds some.
func parseStats(answer string) (stats, error) {
	if !strings.HasPrefix(answer, "# pxname,") {
		return nil, refusal("show stat", answer)
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(answer, "# ")))
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("cannot read HAProxy's statistics: %w", err)
	}
	var all stats
	for _, line := range lines[1:] {
		text := func(heading string) string {
			if column := slices.Index(lines[0], heading); column >= 0 && column < len(line) {
				return line[column]
			}
			return ""
		}
		number := func(heading string) int64 {
			parsed, _ := strconv.ParseInt(text(heading), 10, 64) // what does not apply is empty
			return parsed
		}
		all = append(all, row{
			role: role(text("type")), proxy: name(text("pxname")), name: name(text("svname")), status: text("status"),
			weight: number("weight"), sessions: number("scur"), queued: number("qcur"),
			bytesIn: number("bin"), bytesOut: number("bout"),
		})
	}
	return all, nil
}

func (s stats) where(keep func(row) bool) stats {
	return slices.DeleteFunc(slices.Clone(s), func(r row) bool { return !keep(r) })
}

func (s stats) proxies(of role) []string {
	var names []string
	for _, r := range s.where(func(r row) bool { return r.role == of }) {
		names = append(names, string(r.proxy))
	}
	return names
}

// servers returns those of one backend.
func (s stats) servers(proxy name) stats {
	return s.where(func(r row) bool { return r.role == server && r.proxy == proxy })
}

func (s stats) needBackend(proxy name) error {
	known := s.proxies(backend)
	if slices.Contains(known, string(proxy)) {
		return nil
	}
	return fmt.Errorf("HAProxy has no backend %s, only: %s", proxy, strings.Join(known, ", "))
}

// address names a server.
type address struct {
	Server  name `salt:"name,required" doc:"The server."`
	Backend name `salt:"backend,required" doc:"Its backend."`
}

func (a address) String() string { return string(a.Backend + "/" + a.Server) }

// find returns at least one row, and more only for everyBackend.
func (a admin) find(ctx context.Context, view host.View, wanted address) (stats, error) {
	all, err := a.stats(ctx, view)
	if err != nil {
		return nil, err
	}
	found := all.where(func(r row) bool {
		inBackend := r.proxy == wanted.Backend || wanted.Backend == everyBackend
		return r.role == server && r.name == wanted.Server && inBackend
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("HAProxy has no server %s", wanted)
	}
	return found, nil
}

func (r row) address() address { return address{Server: r.name, Backend: r.proxy} }

func (s stats) sessions() (count int64) {
	for _, r := range s {
		count += r.sessions
	}
	return count
}
