// Package x509 holds the states that keep private keys, certificates, requests and revocation lists in files.
package x509

import (
	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/x509"
	"gosalt/states"
	filestates "gosalt/states/file"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[CertificateManaged]("x509.certificate_managed", "Issues a certificate, and again when it differs from its description or is about to expire."),
		states.Define[RevocationsManaged]("x509.crl_managed", "Signs a revocation list, and again when it differs from its description or is about to expire."),
		states.Define[RequestManaged]("x509.csr_managed", "Signs a certificate request, and again when it differs from its description."),
		states.Define[PEMManaged]("x509.pem_managed", "Writes PEM text to a file in its regular layout, however its lines were broken."),
		states.Define[PrivateKeyManaged]("x509.private_key_managed", "Generates a private key, unless the file holds one of that kind."),
	}
}

// Target is the file that a state of this family writes.
type Target struct {
	Name host.Path `salt:"name|path,required" doc:"The file's path."`
	file.Ownership
	Mode           *host.Mode  `salt:"mode" doc:"The permissions. A file with a private key gets 0600, or 0400 from private_key_managed, unless it is closed to others already."`
	Makedirs       bool        `salt:"makedirs" doc:"Create missing parent directories."`
	DirMode        *host.Mode  `salt:"dir_mode" doc:"The permissions of those directories; by default mode with search bits."`
	Create         bool        `salt:"create" default:"true" doc:"Set to false to manage the file only if it exists."`
	Backup         value.Value `salt:"backup" doc:"Set to minion or true to keep replaced content in the cache's file_backup directory."`
	FollowSymlinks bool        `salt:"follow_symlinks" default:"true" doc:"Set to false to replace a link at the path instead of writing to its target."`
	Overwrite      bool        `salt:"overwrite" doc:"Replace a private key that cannot be read or that gosalt did not put there, and the certificate of such an authority."`
	filestates.Check

	_ args.Unsupported `salt:"attrs|selinux|file_encoding"`
	_ args.Inert       `salt:"encoding_errors|win_owner|win_perms|win_deny_perms|win_inheritance|win_perms_reset"`
}

func (t *Target) Owns() []host.Thing { return t.managed(nil, false).Owns() }

// read returns what the file holds, and whether it exists.
func (t *Target) read(view host.View) (data []byte, exists bool, err error) {
	stat := view.Lstat
	if t.FollowSymlinks {
		stat = view.Stat
	}
	info, err := host.OrAbsent(stat(t.Name))
	if err != nil || info.Kind == host.Absent || info.Kind == host.Symlink {
		return nil, false, err
	}
	data, err = x509.ReadFile(view, t.Name)
	return data, true, err
}

func (t *Target) notCreated() states.Plan {
	return states.Unchanged("File %s is not present and is not set for creation", t.Name)
}

// managed is the file.managed that writes text or, without any, corrects the attributes.
func (t *Target) managed(text value.Value, private bool) *filestates.Managed {
	managed := &filestates.Managed{
		Name: file.Name(t.Name), Ownership: t.Ownership, Mode: filestates.FileMode{Bits: t.Mode},
		Makedirs: t.Makedirs, DirMode: t.DirMode, Replace: true, Create: t.Create,
		FollowSymlinks: t.FollowSymlinks, Showing: file.Showing{ShowChanges: new(!private)}, Check: t.Check,
	}
	if t.Backup != nil && value.Truth(t.Backup) {
		managed.Backup = "minion"
	}
	if text != nil {
		managed.Inline = filestates.Inline{Contents: text, Newline: true}
	}
	return managed
}

// The modes of a file with a private key, unless the state gives one.
const (
	withKey host.Mode = 0o600
	onlyKey host.Mode = 0o400
)

func (t *Target) keepPrivate(view host.View, managed *filestates.Managed, mode host.Mode) {
	if t.Mode != nil {
		return
	}
	if info, err := view.Stat(t.Name); err != nil || info.Mode&0o007 != 0 {
		managed.Mode.Bits = &mode
	}
	if t.DirMode == nil {
		// The folder is likely to hold certificates too, which everyone may read.
		managed.DirMode = new(0o777 &^ view.Umask())
	}
}
