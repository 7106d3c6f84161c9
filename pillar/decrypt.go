package pillar

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/minion/render"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// Decrypt replaces the encrypted blocks of data, which the caller must own.
func (s *Sources) Decrypt(ctx context.Context, keyring *secret.Keyring, data value.Value) (value.Value, error) {
	if s.TellCiphers && keyring.Offline() {
		data = markCiphers(data, 0)
	}
	return keyring.Decrypt(ctx, data)
}

// DecryptStage is the renderer gpg.
func (s *Sources) DecryptStage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		data, err := s.Decrypt(ctx, job.Env.Keyring, input.Data)
		return render.Product{Data: data}, err
	}
	text, err := s.Decrypt(ctx, job.Env.Keyring, value.Str(input.Text.Text))
	plain := *input.Text
	plain.Text = value.Text(text)
	// Errors must quote the file, never the decrypted text.
	plain.Origins = []diag.Pos{input.Text.At(1)}
	return render.Product{Text: &plain}, err
}

// markCiphers puts a digest after each block, which is all that will be left of it offline.
func markCiphers(data value.Value, depth int) value.Value {
	switch container := data.(type) {
	case value.Str:
		text := string(container)
		for _, footer := range []string{"-----END PGP MESSAGE-----", "-----END AGE ENCRYPTED FILE-----"} {
			if strings.Contains(text, footer) {
				var marked strings.Builder
				for part := range strings.SplitAfterSeq(text, footer) {
					if marked.WriteString(part); strings.HasSuffix(part, footer) {
						fmt.Fprintf(&marked, "-%.6x", sha256.Sum256([]byte(part)))
					}
				}
				text = marked.String()
				data = value.Str(text)
			}
		}
	case *value.List:
		for i := 0; i < len(container.Items) && depth < value.MaxDepth; i++ {
			container.Items[i] = markCiphers(container.Items[i], depth+1)
		}
	case *value.Dict:
		for i, entries := 0, container.Entries(); i < len(entries) && depth < value.MaxDepth; i++ {
			entries[i].Value = markCiphers(entries[i].Value, depth+1)
		}
	}
	return data
}
