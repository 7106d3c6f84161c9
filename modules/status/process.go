package status

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// The fields of /proc/PID/stat, as proc(5) numbers them.
const (
	stateField       = 3
	parentField      = 4
	userTimeField    = 14
	systemTimeField  = 15
	childUserField   = 16
	childSystemField = 17
	niceField        = 19
	threadsField     = 20
	startField       = 22
)

// ticksPerSecond is the unit of those times on every architecture that gosalt is built for.
const ticksPerSecond = 100

type process struct {
	pid  int
	name string
	argv []string
	// stat starts at stateField.
	stat []string
	// status holds the first figure of each line of that file.
	status map[string]int64
}

func folderOf(pid int) host.Path { return host.Path("/proc").Join(strconv.Itoa(pid)) }

// readProcess returns nil for one that has gone, or is hidden from this user.
func readProcess(view host.FileView, pid int) *process {
	var texts []string
	for _, file := range []string{"stat", "status", "cmdline"} {
		data, err := host.ReadFile(view, folderOf(pid).Join(file))
		if err != nil {
			return nil
		}
		texts = append(texts, string(data))
	}
	return parseProcess(pid, texts[0], texts[1], texts[2])
}

func parseProcess(pid int, stat, status, commandLine string) *process {
	// The name may hold parentheses itself.
	start := strings.IndexByte(stat, '(')
	end := strings.LastIndexByte(stat, ')')
	if start < 0 || end < start {
		return nil
	}
	p := &process{pid: pid, name: stat[start+1 : end], stat: strings.Fields(stat[end+1:]), status: counters(status)}
	if len(p.stat) <= startField-stateField {
		return nil
	}
	commandLine = strings.TrimRight(commandLine, "\x00")
	if commandLine == "" {
		return p
	}
	p.argv = strings.Split(strings.ToValidUTF8(commandLine, "?"), "\x00")
	const longestName = 15
	if program := path.Base(p.argv[0]); len(p.name) == longestName && strings.HasPrefix(program, p.name) {
		p.name = program
	}
	return p
}

func (p *process) field(number int) int64 { return whole(p.stat[number-stateField]) }

func (p *process) commandLine() string { return strings.Join(p.argv, " ") }

// shown is the command line as ps has it.
func (p *process) shown() string {
	if len(p.argv) == 0 {
		return "[" + p.name + "]"
	}
	return p.commandLine()
}

func (p *process) isZombie() bool { return p.stat[0] == "Z" }

// owners names the users of processes, with one look-up for each.
type owners map[int64]string

func (o owners) of(view host.AccountView, p *process) string {
	uid := p.status["Uid"]
	if o[uid] == "" {
		o[uid] = strconv.FormatInt(uid, 10)
		if user, err := view.UserByID(int(uid)); err == nil {
			o[uid] = user.Name
		}
	}
	return o[uid]
}

// PIDs are the numbers of processes.
type PIDs []int

func (p PIDs) List() *value.List {
	list := value.NewList()
	for _, pid := range p {
		list.Append(value.Int(pid))
	}
	return list
}

func (p PIDs) texts() []string { return value.Texts(p.List().Items) }

func listPIDs(view host.FileView) (PIDs, error) {
	members, err := view.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var pids PIDs
	for _, member := range members {
		if pid, err := strconv.Atoi(member.Name); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids, nil
}

func listProcesses(view host.FileView) ([]*process, error) {
	pids, err := listPIDs(view)
	if err != nil {
		return nil, err
	}
	var all []*process
	for _, pid := range pids {
		if found := readProcess(view, pid); found != nil {
			all = append(all, found)
		}
	}
	return all, nil
}

// ownPIDs returns gosalt and the programs that it was started through, such as sudo or sh -c. Their command lines
// hold whatever it is to search for.
func ownPIDs(view host.View) PIDs {
	own := PIDs{view.System().PID}
	self := readProcess(view, own[0])
	if self == nil || len(self.argv) == 0 {
		return own
	}
	for p := self; p != nil; p = readProcess(view, int(p.field(parentField))) {
		if strings.Contains(p.commandLine(), path.Base(self.argv[0])) {
			own = append(own, p.pid)
		}
	}
	return own
}
