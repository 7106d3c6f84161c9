package image

import "gosalt/internal/host"

// RunMode is host.Offline.
func (*Image) RunMode() host.RunMode { return host.Offline }

// Unforeseen is empty, as an image never changes.
func (*Image) Unforeseen() []host.Effect { return nil }

// Recall answers from the profile, whose records stand in every place.
func (i *Image) Recall(record host.Thing) ([]byte, bool) {
	record.Place = ""
	data, known := i.profile.Records[record]
	return data, known
}

// Recalled lists the profile's records of a kind.
func (i *Image) Recalled(kind, _ string) []string {
	var names []string
	for record := range i.profile.Records {
		if record.Kind == kind {
			names = append(names, record.Name)
		}
	}
	return names
}
