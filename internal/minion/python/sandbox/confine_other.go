//go:build !linux || !(amd64 || arm64)

package sandbox

// Gap says what this machine cannot enforce, or is empty.
func Gap() string { return "this system cannot keep Python from your files or the network" }

func confine(_ access, start func() error) error { return start() }
