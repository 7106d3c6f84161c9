package journal

// Thing is something that a state keeps in place.
type Thing struct {
	// Kind is "file", "package" or "service".
	Kind string `json:"kind"`
	Name string `json:"name"`
}
