package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

// Cluster is one of the servers that Debian's postgresql-common runs side by side.
type Cluster struct {
	Port    connection.Port `json:"port,omitempty"`
	Datadir string          `json:"datadir,omitempty"`
}

// Clusters are named VERSION/NAME.
func Clusters() record.Kind[Cluster] {
	return record.Kind[Cluster]{Name: "PostgreSQL cluster", List: listClusters, Reverse: record.Lasting[Cluster]}
}

func listClusters(ctx context.Context, env *minion.Env) (map[string]Cluster, error) {
	listing, err := tool.Ask(ctx, env.View(), tool.Command("pg_lsclusters", "--no-header"))
	if record.IsFresh(env.View(), err) && !env.View().RunMode().IsOffline() {
		return nil, fmt.Errorf("the server's package creates a cluster of its own version, so %w", host.ErrDeferred)
	}
	if err != nil {
		return nil, err
	}
	return parseClusters(listing), nil
}

// parseClusters reads the columns version, name, port, status, owner, data directory and log file.
func parseClusters(listing string) map[string]Cluster {
	clusters := map[string]Cluster{}
	for line := range strings.Lines(listing) {
		if columns := strings.Fields(line); len(columns) >= 7 {
			directory := strings.Join(columns[5:len(columns)-1], " ")
			clusters[columns[0]+"/"+columns[1]] = Cluster{Port: connection.Port(columns[2]), Datadir: directory}
		}
	}
	return clusters
}

// ClusterName identifies a cluster.
type ClusterName struct {
	Version string `salt:"version,required" doc:"PostgreSQL's major version."`
	Name    string `salt:"name" default:"main" doc:"The cluster."`
}

func (c ClusterName) Validate() error {
	if !regexp.MustCompile(`^\d+(\.\d+)?/[\w.][-\w.]*$`).MatchString(c.id()) {
		return errors.New("a cluster has a version such as 15, and a name of letters, digits and the signs . - _")
	}
	return nil
}

func (c ClusterName) id() string { return c.Version + "/" + c.Name }

// ClusterSpec is a cluster as it is to be.
type ClusterSpec struct {
	ClusterName
	Port        connection.Port `salt:"port" doc:"Its port; by default the next that is free. It is not changed later."`
	Encoding    string          `salt:"encoding" doc:"The encoding of a new one."`
	Locale      string          `salt:"locale" doc:"The locale of a new one."`
	Datadir     string          `salt:"datadir" doc:"Where its files lie. It is not changed later."`
	GroupAccess bool            `salt:"allow_group_access" doc:"Let the group read the files of a new one."`
	Checksums   bool            `salt:"data_checksums" doc:"Give the pages of a new one checksums."`
	SegmentSize string          `salt:"wal_segsize" doc:"The megabytes of a log segment of a new one."`
}

// Wish does not start a new cluster.
func (c ClusterSpec) Wish() record.Wish[Cluster] {
	return record.Wish[Cluster]{Kind: Clusters(), Name: c.id(), Want: c.want, Put: c.create}
}

func (c ClusterSpec) want(_ context.Context, _ *minion.Env, old *Cluster) (Cluster, error) {
	wanted := Cluster{Port: c.Port, Datadir: strings.TrimRight(c.Datadir, "/")}
	if old == nil {
		return wanted, nil
	}
	differs := func(had, wish string) bool { return had != "" && wish != "" && had != wish }
	if differs(string(old.Port), string(c.Port)) || differs(old.Datadir, wanted.Datadir) {
		return Cluster{}, fmt.Errorf("the cluster has the port %s and the datadir %s, and neither can be changed here",
			old.Port, old.Datadir)
	}
	return *old, nil
}

func (c ClusterSpec) create(ctx context.Context, _ *minion.Env, h host.Host, _ *Cluster, wanted Cluster) error {
	argv := []string{"pg_createcluster"}
	argv = appendOption(argv, "--port", string(c.Port))
	argv = appendOption(argv, "--locale", c.Locale)
	argv = appendOption(argv, "--encoding", c.Encoding)
	argv = appendOption(argv, "--datadir", wanted.Datadir)
	argv = append(argv, c.Version, c.Name, "--")
	argv = appendOption(argv, "--wal-segsize", c.SegmentSize)
	if c.GroupAccess {
		argv = append(argv, "--allow-group-access")
	}
	if c.Checksums {
		argv = append(argv, "--data-checksums")
	}
	// A simulation foresees the record, but not the files that later states edit.
	return h.Opaquely(func() error {
		_, err := tool.Run(ctx, h, host.Command{Argv: argv, Dir: "/", Uninterruptible: true})
		return err
	})
}

func appendOption(argv []string, option, setting string) []string {
	if setting == "" {
		return argv
	}
	return append(argv, option+"="+setting)
}

// Removal deletes the cluster's data. Without stop, it fails on one that is running.
func (c ClusterName) Removal(stop bool) record.Removal[Cluster] {
	command := tool.Command("pg_dropcluster", c.Version, c.Name)
	if stop {
		command = tool.Command("pg_dropcluster", "--stop", c.Version, c.Name)
	}
	command.Dir = "/"
	return record.Removal[Cluster]{
		Kind: Clusters(),
		Name: c.id(),
		Delete: func(ctx context.Context, _ *minion.Env, h host.Host) error {
			_, err := tool.Run(ctx, h, command)
			return err
		},
	}
}
