package host

// RunMode says what becomes of a host's changes. The host is its only owner, and wrappers pass it on.
type RunMode uint8

// The modes. A simulated machine can be previewed too, which is Preview|Offline.
const (
	// Real changes the machine.
	Real RunMode = 0
	// Preview changes only memory, and reports what would change, as Salt's test=True does.
	Preview RunMode = 1
	// Offline works on a simulated machine, without a process or a socket.
	Offline RunMode = 2
)

// IsReal reports whether changes reach a machine.
func (m RunMode) IsReal() bool { return m == Real }

// IsPreview reports whether results say what would change.
func (m RunMode) IsPreview() bool { return m&Preview != 0 }

// IsOffline reports whether the machine is a simulated one.
func (m RunMode) IsOffline() bool { return m&Offline != 0 }
