package check

import (
	"maps"
	"slices"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// daemonsWork says what to do in place of a setting that only Salt's daemons act on. It is "" for any other.
func daemonsWork(setting string) string {
	switch setting {
	case "reactor":
		return "there is no event bus; have what sends the event run gosalt orchestrate, or apply on a timer"
	case "beacons":
		return "nothing runs between two applies; watch with a systemd path unit or your monitoring, and find changes with apply --drift"
	case "rest_cherrypy", "rest_tornado", "rest_wsgi", "netapi_enable_clients":
		return "there is no salt-api; have its callers run gosalt over SSH or in a CI job, with --output json"
	case "external_auth", "publisher_acl":
		return "whoever can log in to a node can do all there; limit that with SSH keys, sudo rules or a CI job"
	case "engines":
		return "run each engine's work as a service of its own"
	}
	return ""
}

// mastersWork is daemonsWork for the settings of a master.
func mastersWork(setting string) string {
	switch setting {
	case "schedule":
		return "run the command from a systemd timer on the controller"
	case "event_return", "ext_job_cache", "master_job_cache":
		return "keep the output of --output json, or ask the nodes with gosalt history --on"
	case "order_masters", "syndic_master":
		return "list all nodes in one roster, and reach the distant ones with ssh's ProxyJump"
	}
	return daemonsWork(setting)
}

func withoutDaemon(settings *value.Dict, advise func(string) string) (findings []Finding) {
	for _, entry := range settings.Entries() {
		name := value.Text(entry.Key)
		if advice := advise(name); advice != "" && value.Truth(entry.Value) {
			warning := diag.Errorf(entry.Pos, "%s has no effect without Salt's daemons", name).Note(advice)
			findings = append(findings, unattached(NoEffect, Warning, warning)...)
		}
	}
	return findings
}

// lintMaster names what a site loses with Salt's daemons, and the faults of its roster and its git remotes.
func lintMaster(site *project.Project) []Finding {
	advise := daemonsWork
	if site.IsMaster() {
		advise = mastersWork
	}
	findings := withoutDaemon(site.Config.Others, advise)
	for _, warning := range site.Pillar.Git.Warnings() {
		findings = append(findings, unattached(MissingSource, Warning, warning)...)
	}
	for _, name := range slices.Sorted(maps.Keys(site.Roster)) {
		listed := site.Roster[name]
		findings = append(findings, unattached(BadProject, Error, listed.Fault)...)
		if listed.HasPassword {
			warning := diag.Errorf(listed.Pos, "gosalt sends no passwd or priv_passwd").Note("log in by a key, which ssh-agent may hold")
			findings = append(findings, unattached(NoEffect, Warning, warning)...)
		}
	}
	return findings
}

// minionsWork is daemonsWork for the keys of a pillar, where a master usually keeps its minions' beacons and jobs.
func minionsWork(key string) string {
	switch key {
	case "beacons":
		return daemonsWork(key)
	case "schedule":
		return "use the state schedule.present; for a highstate, run gosalt apply --on from a timer on the controller"
	}
	return ""
}

func lintMinionPillar(site *project.Project, pillar *value.Dict) []Finding {
	if !site.IsMaster() {
		return nil
	}
	return withoutDaemon(pillar, minionsWork)
}
