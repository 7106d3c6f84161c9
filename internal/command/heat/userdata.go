package heat

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// part is one of a MultipartMime.
type part struct {
	content           value.Value
	subtype, filename string
}

// configOf returns the config that an ID stands for, or nil.
func configOf(id value.Value) *resource {
	if id, ok := id.(*opaque); ok {
		return id.config
	}
	return nil
}

func (r *resource) buildServer() {
	final := r.properties.Copy()
	for _, entry := range r.properties.Entries() {
		switch name := value.Text(entry.Key); name {
		case "name", "image", "flavor", "key_name", "availability_zone", "user_data", "user_data_format":
			entry.Value = r.property(name, typeString)
		}
		final.Put(entry)
	}
	// Under the default format, Heat hands the server the ID itself.
	format := final.Field("user_data_format")
	if config := configOf(final.Field("user_data")); config != nil && (format == value.Str("RAW") || format == value.Str("SOFTWARE_CONFIG")) {
		final.Put(value.Entry{Key: value.Str("user_data"), Value: config.content, Pos: field(final, "user_data").Pos})
	}
	r.properties = final
	if !r.dormant && r.charge(r.pos, final) {
		r.servers = []*resource{r}
	}
}

func (r *resource) buildCloudConfig() {
	data := value.OrNone(r.properties.Field("cloud_config"))
	if _, ok := entriesOf(data); !ok && !isOpaque(data) {
		r.reportf(wrongType, field(r.properties, "cloud_config").Pos, "cloud_config must be a mapping, not %s", data.Type())
	}
	r.content = failed()
	if !r.charge(r.pos, data) {
		return
	}
	text, err := pyyaml.Dump(plain(data), pyyaml.Options{Limit: maxText})
	if err != nil {
		r.reportf(wrongType, r.pos, "cannot write cloud_config: %w", err)
	} else if r.spend(r.pos, 0, len(text)) {
		r.content = madeOf("#cloud-config\n"+text, data)
	}
}

func (r *resource) buildMultipart() {
	r.content = inCloud(r.path + ".config")
	listed := field(r.properties, "parts")
	list, ok := items(listed.Value)
	if firstOpaque(listed.Value, 1) != nil {
		return
	} else if !ok {
		r.reportf(wrongType, listed.Pos, "parts must be a list, not %s", listed.Value.Type())
	}
	for _, item := range list {
		fields := r.fields(value.Entry{Key: value.Str("a part"), Value: item, Pos: listed.Pos}, "config type subtype filename")
		next := part{fields.Field("config"), value.Text(fields.Field("subtype")), value.Text(fields.Field("filename"))}
		config, added := configOf(next.content), []part{next}
		switch {
		case next.content == nil:
			r.reportf(missingProperty, listed.Pos, "a part lacks the property config")
			return
		case fields.Field("type") == value.Str("multipart") && config != nil:
			added = config.parts
		case fields.Field("type") == value.Str("multipart"):
			r.reportf(notEvaluated, listed.Pos, "a multipart message that is not a config's ID is kept as one part")
		case config != nil:
			added[0].content = config.content
		}
		for _, p := range added {
			r.parts = append(r.parts, p)
			if !r.charge(r.pos, p.content) {
				return
			}
		}
	}
	r.content = r.message()
}

// message writes the parts as Python's email package does, but with a boundary that is the same each time.
func (r *resource) message() value.Value {
	sum, size := sha256.Sum256([]byte(r.path)), 0
	boundary := fmt.Sprintf("===============%x==", sum[:10])
	var text strings.Builder
	var contents []value.Value
	fmt.Fprintf(&text, "Content-Type: multipart/mixed; boundary=%q\nMIME-Version: 1.0\n\n", boundary)
	for _, p := range r.parts {
		size += len(value.Text(p.content))
		if size > maxText {
			r.exceed(r.pos, "%w", errLongText{})
			return failed()
		}
		text.WriteString("--" + boundary + "\n" + r.encode(p) + "\n")
		contents = append(contents, p.content)
	}
	return madeOf(text.String()+"--"+boundary+"--\n", contents...)
}

func (r *resource) encode(p part) string {
	body, charset, encoding := value.Text(plain(p.content)), "us-ascii", "7bit"
	if strings.ContainsFunc(body, func(char rune) bool { return char > unicode.MaxASCII }) {
		var lines strings.Builder
		// No secret can be found in the text once it is encoded.
		for chunk := range slices.Chunk([]byte(r.secrets.Text(body)), 57) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
		}
		body, charset, encoding = lines.String(), "utf-8", "base64"
	}
	subtype := cmp.Or(p.subtype, strings.TrimSuffix(p.filename, path.Ext(p.filename)), "plain")
	header := fmt.Sprintf("Content-Type: text/%s; charset=%q\nMIME-Version: 1.0\nContent-Transfer-Encoding: %s\n", subtype, charset, encoding)
	if p.filename != "" {
		header += fmt.Sprintf("Content-Disposition: attachment; filename=%q\n", p.filename)
	}
	return header + "\n" + strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\r", "\n")
}
