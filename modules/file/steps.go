package file

import "gosalt/internal/host"

// Steps are changes that have been worked out, to be made in order.
type Steps []step

type step struct {
	run     func(host.Host) error
	removes host.Path
}

// Add appends a change.
func (s *Steps) Add(run func(host.Host) error) { *s = append(*s, step{run: run}) }

// Remove appends the removal of a path.
func (s *Steps) Remove(path host.Path) {
	*s = append(*s, step{run: func(h host.Host) error { return h.Remove(path) }, removes: path})
}

// SetAttrs appends a change of attributes.
func (s *Steps) SetAttrs(path host.Path, attrs host.Attrs) {
	s.Add(func(h host.Host) error { return h.SetAttrs(path, attrs) })
}

// Removed lists the paths that were given to Remove.
func (s Steps) Removed() (paths []host.Path) {
	for _, step := range s {
		if step.removes != "" {
			paths = append(paths, step.removes)
		}
	}
	return paths
}

// Run makes the changes, up to the first that fails.
func (s Steps) Run(h host.Host) error {
	for _, step := range s {
		if err := step.run(h); err != nil {
			return err
		}
	}
	return nil
}
