package heat

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// items returns those of a list. Null counts as an empty one.
func items(v value.Value) ([]value.Value, bool) {
	if list, ok := v.(*value.List); ok {
		return list.Items, true
	}
	return nil, value.IsNone(v)
}

// entriesOf returns a mapping. Null counts as an empty one.
func entriesOf(v value.Value) (*value.Dict, bool) {
	dict, ok := v.(*value.Dict)
	return dict, ok || value.IsNone(v)
}

// applyPure applies a function that needs only its arguments. No error quotes them, as they may be hidden.
func applyPure(name string, args value.Value, version string) (value.Value, error) {
	list, isList := items(args)
	switch name {
	case "Fn::Base64":
		return args, nil // Heat leaves the encoding to Nova
	case "Fn::GetAZs":
		return inCloud(name), nil
	case "make_url":
		return makeURL(args)
	case "equals", "contains":
		return compare(name, reveal(args))
	case "list_join", "Fn::Join":
		return join(list, version)
	}
	if unknown := firstOpaque(args, 1); unknown != nil {
		return derived(name, unknown), nil
	}
	if !isList {
		return nil, errors.New("takes a list")
	}
	switch name {
	case "list_concat", "list_concat_unique":
		return concat(list, name == "list_concat_unique")
	case "map_merge":
		return mergeMaps(list)
	case "str_split", "Fn::Split":
		return splitText(list)
	case "Fn::MemberListToMap":
		return memberListToMap(list)
	}
	if len(list) != 2 {
		return nil, errors.New("takes a list of two values")
	}
	switch name {
	case "digest":
		return digest(value.Text(list[0]), list[1])
	case "filter":
		return filter(list[0], list[1])
	case "map_replace":
		return replaceInMap(list[0], list[1])
	case "Fn::Replace":
		params, _ := list[0].(*value.Dict)
		text, _, err := replaceKeys(list[1], params, version)
		return text, err
	}
	return selectItem(list[0], list[1])
}

// selectItem is Fn::Select, which also looks into JSON text.
func selectItem(index, from value.Value) (value.Value, error) {
	from, err := convert(typeJSON, from)
	return pick(from, []value.Value{index}, value.Str("")), err
}

func compare(name string, args value.Value) (value.Value, error) {
	if unknown := firstOpaque(args, -1); unknown != nil {
		return unknown, nil
	}
	pair, _ := items(args)
	if len(pair) != 2 {
		return nil, errors.New("takes a list of two values")
	}
	if name == "equals" {
		return value.Bool(value.Equal(pair[0], pair[1])), nil
	}
	if list, ok := pair[1].(*value.List); ok {
		return value.Bool(value.Contains(list.Items, pair[0])), nil
	} else if isText(pair[0]) && isText(pair[1]) {
		return value.Bool(strings.Contains(value.Text(pair[1]), value.Text(pair[0]))), nil
	}
	return nil, errors.New("takes [value, list]")
}

// inserted returns a value as str_replace and list_join put it into a text.
func inserted(v value.Value, version string) (string, error) {
	if value.IsNone(v) {
		return "", nil
	}
	if _, isCollection := v.(value.Sized); !isCollection {
		return value.Text(v), nil
	}
	if version < liberty {
		return "", fmt.Errorf("takes a list or mapping as a value only from heat_template_version %s", liberty)
	}
	text, err := pyjson.Append(nil, plain(v), pyjson.Options{SortKeys: true, ASCII: true, Limit: maxText})
	if err != nil {
		return "", fmt.Errorf("cannot write a value as JSON: %w", err)
	}
	return string(text), nil
}

func join(args []value.Value, version string) (value.Value, error) {
	if len(args) < 2 || len(args) > 2 && version < liberty || !isText(args[0]) {
		return nil, errors.New("takes [delimiter, list]")
	}
	var texts []string
	size := 0
	for _, arg := range args[1:] {
		list, ok := items(arg)
		if isOpaque(arg) {
			list = []value.Value{arg}
		} else if !ok && value.Truth(arg) {
			return nil, fmt.Errorf("joins lists, not %s", arg.Type())
		}
		for _, item := range list {
			if _, isNumber := value.AsFloat(item); isNumber {
				return nil, fmt.Errorf("joins texts, not %s", item.Type())
			}
			text, err := inserted(item, version)
			size += len(text) + len(value.Text(args[0]))
			if size > maxText {
				err = errLongText{}
			}
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
		}
	}
	return madeOf(strings.Join(texts, value.Text(args[0])), args...), nil
}

func split(text, delimiter string) (*value.List, error) {
	if strings.Count(text, delimiter) >= maxItems {
		return nil, errManyItems{}
	}
	return value.Strings(strings.Split(text, delimiter)), nil
}

func splitText(args []value.Value) (value.Value, error) {
	if len(args) >= 2 && value.IsNone(args[1]) {
		return value.None, nil
	}
	if len(args) < 2 || !isText(args[0]) || !isText(args[1]) || args[0] == value.Str("") {
		return nil, errors.New("takes [delimiter, text] or [delimiter, text, index]")
	}
	parts, err := split(value.Text(args[1]), value.Text(args[0]))
	if err != nil || len(args) == 2 {
		return parts, err
	}
	if part := itemAt(parts.Items, args[2]); part != nil {
		return part, nil
	}
	return nil, fmt.Errorf("needs an index from 0 to %d", parts.Len()-1)
}

// identity is equal for equal values, so that lists are compared in linear time.
func identity(v value.Value) string {
	text, _ := pyjson.Append(nil, plain(reveal(v)), pyjson.Options{SortKeys: true})
	return string(text)
}

func concat(lists []value.Value, unique bool) (value.Value, error) {
	all, seen := value.NewList(), map[string]bool{}
	for _, list := range lists {
		members, ok := items(list)
		if !ok {
			return nil, fmt.Errorf("joins lists, not %s", list.Type())
		}
		for _, member := range members {
			if unique {
				id := identity(member)
				if seen[id] {
					continue
				}
				seen[id] = true
			}
			all.Append(member)
		}
	}
	return all, nil
}

func filter(unwanted, from value.Value) (value.Value, error) {
	if !value.Truth(from) || !value.Truth(unwanted) {
		return from, nil
	}
	values, areValues := items(unwanted)
	list, isList := items(from)
	if !areValues || !isList {
		return nil, errors.New("takes [values, list]")
	}
	drop := map[string]bool{}
	for _, v := range values {
		drop[identity(v)] = true
	}
	return value.NewList(slices.DeleteFunc(slices.Clone(list), func(item value.Value) bool { return drop[identity(item)] })...), nil
}

func mergeMaps(maps []value.Value) (value.Value, error) {
	merged := value.NewDict()
	for _, next := range maps {
		dict, ok := entriesOf(next)
		if !ok {
			return nil, fmt.Errorf("merges mappings, not %s", next.Type())
		}
		for _, entry := range dict.Entries() {
			merged.Put(entry)
		}
	}
	return merged, nil
}

func replaceInMap(target, changes value.Value) (value.Value, error) {
	if unknown := firstOpaque(changes, 1); unknown != nil {
		return derived("map_replace", unknown), nil
	}
	dict, isDict := entriesOf(target)
	sections, areSections := entriesOf(changes)
	keys, areKeys := entriesOf(sections.Field("keys"))
	values, areValues := entriesOf(sections.Field("values"))
	isOther := func(name string) bool { return name != "keys" && name != "values" }
	if !isDict || !areSections || !areKeys || !areValues || slices.ContainsFunc(slices.Collect(sections.Names()), isOther) {
		return nil, errors.New("takes [mapping, {keys: mapping, values: mapping}]")
	}
	changed := value.NewDict()
	for _, entry := range dict.Entries() {
		if key := keys.Get(entry.Key); !value.IsNone(key) && !value.Equal(key, entry.Key) {
			key = plain(key)
			if !value.Hashable(key) || dict.Get(key) != nil || changed.Get(key) != nil {
				return nil, fmt.Errorf("cannot rename %s: the new key is taken, or is not a scalar", value.Text(entry.Key))
			}
			entry.Key = key
		}
		if old := reveal(entry.Value); !isOpaque(old) && value.Hashable(old) && values.Get(old) != nil {
			entry.Value = values.Get(old)
		}
		changed.Put(entry)
	}
	return changed, nil
}

func memberListToMap(args []value.Value) (value.Value, error) {
	if len(args) != 3 {
		return nil, errors.New("takes [key name, value name, list]")
	}
	members, _ := items(args[2])
	fields, result := value.NewDict(), value.NewDict()
	for _, member := range members {
		key, text, _ := strings.Cut(value.Text(member), "=")
		fields.With(key, madeOf(text, member))
	}
	for key, name := range fields.All() {
		if member, ok := strings.CutSuffix(value.Text(key), "."+value.Text(args[0])); ok {
			if item := fields.Field(member + "." + value.Text(args[1])); item != nil {
				result.With(value.Text(name), item)
			}
		}
	}
	return result, nil
}

func digest(algorithm string, text value.Value) (value.Value, error) {
	start := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[strings.ToLower(algorithm)]
	data, err := charmap.ISO8859_1.NewEncoder().String(value.Text(text))
	if start == nil || !isText(text) || err != nil {
		return nil, errors.New("takes md5, sha1, sha224, sha256, sha384 or sha512, and a text in Latin-1")
	}
	sum := start()
	sum.Write([]byte(data))
	return value.Str(hex.EncodeToString(sum.Sum(nil))), nil
}

// quote escapes a part of a URL, apart from the characters of safe, and from marks.
func quote(v value.Value, safe string) string {
	parts := pieces(v)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(url.QueryEscape(parts[i]), "+", "%20")
		for _, char := range safe {
			parts[i] = strings.ReplaceAll(parts[i], fmt.Sprintf("%%%02X", char), string(char))
		}
		if isOpaque(v) {
			parts[i] = strings.ReplaceAll(parts[i], "%2A", "*")
		}
	}
	return strings.Join(parts, "")
}

func makeURL(args value.Value) (value.Value, error) {
	parts, ok := args.(*value.Dict)
	query, isQuery := entriesOf(parts.Field("query"))
	if isOpaque(args) || isOpaque(parts.Field("query")) {
		return derived("make_url", firstOpaque(args, 1)), nil
	}
	known := strings.Fields("scheme username password host port path query fragment")
	isOther := func(name string) bool { return !slices.Contains(known, name) }
	if !ok || !isQuery || slices.ContainsFunc(slices.Collect(parts.Names()), isOther) {
		return nil, errors.New("takes a mapping of " + strings.Join(known, ", "))
	}
	after := func(sign, text string) string {
		if text == "" {
			return ""
		}
		return sign + text
	}
	user := quote(parts.Field("username"), "") + after(":", quote(parts.Field("password"), ""))
	host := quote(parts.Field("host"), ":[]")
	if !isOpaque(parts.Field("host")) && strings.Contains(host, ":") {
		host = "[" + strings.Trim(host, "[]") + "]"
	}
	if user != "" {
		host = user + "@" + host
	}
	host += after(":", value.Text(parts.Field("port")))
	text, scheme := quote(parts.Field("path"), "/"), value.Text(parts.Field("scheme"))
	if host != "" || slices.Contains([]string{"http", "https", "ftp", "file"}, scheme) {
		text = "//" + host + after("/", strings.TrimPrefix(text, "/"))
		if parts.Field("path") == value.Str("/") {
			text += "/"
		}
	}
	if scheme != "" {
		text = scheme + ":" + text
	}
	var pairs []string
	for key, item := range query.All() {
		pairs = append(pairs, strings.ReplaceAll(quote(key, "/")+"="+quote(item, "/"), "%20", "+"))
	}
	return madeOf(text+after("?", strings.Join(pairs, "&"))+after("#", quote(parts.Field("fragment"), "/")), args), nil
}

func (e *evaluator) repeat(args value.Value, pos diag.Pos) (value.Value, error) {
	fields, _ := args.(*value.Dict)
	if unknown := firstOpaque(fields.Field("for_each"), 1); unknown != nil {
		return derived("repeat", unknown), nil
	}
	loops, _ := fields.Field("for_each").(*value.Dict)
	if loops.Len() == 0 || fields.Field("template") == nil {
		return nil, errors.New("takes {for_each: mapping, template: value}")
	}
	permute := fields.Field("permutations") != value.Bool(false) || e.scope.template.version < pike
	lists, count, err := loopLists(loops, permute)
	repeated := value.NewList()
	for round := 0; round < count && err == nil && !e.exhausted; round++ {
		item, period := fields.Field("template"), count
		for i, loop := range loops.Entries() {
			index := round
			if permute {
				period /= len(lists[i])
				index = round / period % len(lists[i])
			}
			if item, err = e.fill(item, value.Text(loop.Key), lists[i][index], pos); err != nil {
				break
			}
		}
		repeated.Append(item)
	}
	return repeated, err
}

// loopLists returns what each loop of a repeat runs over, and the number of rounds.
func loopLists(loops *value.Dict, permute bool) (lists [][]value.Value, count int, err error) {
	count = 1
	for _, loop := range loops.All() {
		list, ok := items(loop)
		if dict, isDict := loop.(*value.Dict); isDict {
			list, _ = value.Items(dict)
		} else if !ok {
			return nil, 0, fmt.Errorf("loops over lists, not %s", loop.Type())
		}
		switch lists = append(lists, list); {
		case permute:
			count = min(count*len(list), maxItems+1)
		case len(list) != len(lists[0]):
			return nil, 0, errors.New("needs lists of one length when permutations is false")
		default:
			count = len(list)
		}
	}
	if count > maxItems {
		return nil, 0, errManyItems{}
	}
	return lists, count, nil
}

// fill substitutes in all the texts of a template, keys included.
func (e *evaluator) fill(template value.Value, key string, with value.Value, pos diag.Pos) (filled value.Value, err error) {
	within := func(v value.Value) value.Value {
		changed, failure := e.fill(v, key, with, pos)
		err = cmp.Or(err, failure)
		return value.OrNone(changed)
	}
	if !e.spend(pos, 1, 0) {
		return template, nil
	}
	switch template := template.(type) {
	case *value.List:
		list := value.NewList()
		for _, item := range template.Items {
			list.Append(within(item))
		}
		return list, err
	case *value.Dict:
		dict := value.NewDict()
		for name, item := range template.All() {
			dict.Set(plain(within(name)), within(item))
		}
		return dict, err
	}
	if isText(template) && !isText(with) {
		return nil, fmt.Errorf("loops over texts, not %s", with.Type())
	}
	filled, err = substitute(template, key, with)
	if isText(filled) {
		e.spend(pos, 0, len(value.Text(filled)))
	}
	return filled, err
}
