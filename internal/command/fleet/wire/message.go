// Package wire is what a controller and the gosalt on a node say to each other over ssh's standard streams:
// a line of JSON for each message. Both ends are one build, so the format has no versions.
package wire

import (
	"log/slog"
	"strings"
	"time"

	"gosalt/internal/minion/journal"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/vault"
)

// Greeting is the line with which a node starts. What a login prints before it is passed over.
const Greeting = "gosalt-agent"

// ToNode is a message of the controller. One field is set or, as a sign of life, none.
type ToNode struct {
	Start *Start `json:",omitempty"`
	Task  *Task  `json:",omitempty"`
	Reply *Reply `json:",omitempty"`
	Stop  Stop   `json:",omitempty"`
}

// Stop ends the task at hand.
type Stop string

// The ways to stop.
const (
	// AfterState lets the running state end, and starts no other.
	AfterState Stop = "after state"
	// AtOnce also ends the command that is running.
	AtOnce Stop = "at once"
)

// Start is the first message.
type Start struct {
	Node     string
	Settings Data
	// Withheld names the settings that the node gets only by asking.
	Withheld []string
	// Cache is the node's private folder for programs and files.
	Cache string
	// Listing is the file that lists the file roots.
	Listing Blob
	// SilenceLimit is how long either end waits for a sign of the other.
	SilenceLimit time.Duration
	ShowSecrets  bool
	LogLevel     slog.Level
}

// Blob names some content by its SHA-256.
type Blob struct {
	Digest string `json:"d,omitempty"`
	Size   int64  `json:"s,omitempty"`
}

// TaskKind says what a Task asks for.
type TaskKind string

// The kinds of task.
const (
	// Apply applies the SLS files that Words names.
	Apply TaskKind = "apply"
	// Undo takes back the last run. Prune removes what is left behind, or dismisses what Words names.
	Undo  TaskKind = "undo"
	Prune TaskKind = "prune"
	// Call does the task's Call.
	Call TaskKind = "call"
	// Grains answers with the listed grains, and with those in Words, which a listing may leave out.
	Grains TaskKind = "grains"
	// Mine answers with the node's mine.
	Mine TaskKind = "mine"
	// Serve does the Call of the node Caller.
	Serve TaskKind = "serve"
	// Boot ends once the node has finished starting.
	Boot TaskKind = "boot"
	// Check is a preview of Apply that ends before the first state.
	Check TaskKind = "check"
	// Standing and History answer from the journal in the folder that Words names.
	Standing TaskKind = "standing"
	History  TaskKind = "history"
)

// NeedsFiles is false for a task that opens no project.
func (k TaskKind) NeedsFiles() bool { return k != Standing && k != History }

// Task is work for the node, which ends it with Done.
type Task struct {
	Kind  TaskKind
	Words []string
	Test  bool
	// Exclude is apply's --exclude, and Follow its --follow.
	Exclude []string `json:",omitempty"`
	Follow  bool     `json:",omitempty"`
	// Guard has the node ask for a Login after a run that changes something.
	Guard bool `json:",omitempty"`
	// Unsure says that the way to the node comes from a pillar with faults, so it may be another.
	Unsure bool `json:",omitempty"`
	// Stamp is what the node records of an Apply or a Call.
	Stamp journal.Stamp
	// Runs is the limit of History. With OnlyChanges, it is journal.History and not journal.Runs.
	Runs        int  `json:",omitempty"`
	OnlyChanges bool `json:",omitempty"`

	Call   *PeerCall `json:",omitempty"`
	Caller string    `json:",omitempty"`

	Pillar       Data
	Applications []string
	// Secrets are the parts of the pillar to mask.
	Secrets []string
}

// Reply answers a node's question.
type Reply struct {
	// Pieces answer the first of those wanted, as many as fit into MaxPieces bytes.
	Pieces [][]byte `json:",omitempty"`
	// Answer is that of a Call, and Matches that of CallerMatches.
	Answer  Data `json:",omitempty"`
	Matches bool `json:",omitempty"`
	// Mapping answers the other questions.
	Mapping Data   `json:",omitempty"`
	Error   string `json:",omitempty"`
}

// MaxPieces bounds the content in one Reply.
const MaxPieces = 2 << 20

// Piece asks for content from an offset on.
type Piece struct {
	Digest string
	Offset int64
}

// FromNode is a message of the node. One field is set or, as a sign of life, none. It names no node:
// the connection says whose it is.
type FromNode struct {
	Starting *Progress `json:",omitempty"`
	Finished *State    `json:",omitempty"`
	Log      *Log      `json:",omitempty"`
	Output   *Output   `json:",omitempty"`
	Done     *Done     `json:",omitempty"`
	// Risk says that the node will take its run back if it loses the controller from now on.
	Risk bool `json:",omitempty"`

	// The rest are questions, after which the node waits for a Reply.
	Want    []Piece     `json:",omitempty"`
	Mine    *mine.Query `json:",omitempty"`
	Setting string      `json:",omitempty"`
	Call    *PeerCall   `json:",omitempty"`
	// CallerMatches is a compound target for the node whose call is being served.
	CallerMatches string `json:",omitempty"`
	// Leaving asks whether the node may go from this revision to that of its task.
	Leaving *Leaving `json:",omitempty"`
	Push    *Push    `json:",omitempty"`
	// Login asks the controller to log in anew.
	Login bool `json:",omitempty"`
	// Vault is answered with a Mapping of data and metadata.
	Vault *vault.Question `json:",omitempty"`
}

// Leaving is the revision that a node has.
type Leaving struct {
	journal.Revision
	// Preview says that the node will keep it.
	Preview bool
}

// Output is a line that a state's command has printed.
type Output struct {
	State, Line string
}

// Push is a part of a file for the controller, of at most MaxPieces bytes. A file's parts come in order.
type Push struct {
	Path        string
	Content     []byte
	First, Last bool
}

// IsQuery reports whether the message is a question for anything but files.
func (m FromNode) IsQuery() bool {
	return m.Mine != nil || m.Setting != "" || m.Call != nil || m.CallerMatches != "" || m.Leaving != nil || m.Login ||
		m.Vault != nil
}

// Progress announces a state.
type Progress struct {
	State string
	Total int
}

// Log is what a template or function logged.
type Log struct {
	Level   slog.Level
	Message string
}

// LevelName returns the level as Salt spells it.
func (l Log) LevelName() string {
	return strings.Replace(strings.ToLower(l.Level.String()), "warn", "warning", 1)
}

// Done ends a Task.
type Done struct {
	Ending
	// Test says that the run was a preview, which the settings can ask for too.
	Test    bool `json:",omitempty"`
	Answer  Data `json:",omitempty"`
	Retcode int  `json:",omitempty"`
	// Boot differs after each start of the node.
	Boot string `json:",omitempty"`
	// Unanswered says why each mine function that failed did so.
	Unanswered map[string]string `json:",omitempty"`
	Standing   journal.Standing  `json:",omitzero"`
	Runs       []journal.Entry   `json:",omitempty"`
}
