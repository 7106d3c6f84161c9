package vault

import (
	"fmt"
	"strconv"
	"strings"

	"gosalt/internal/value"
)

// maxExpanded bounds the texts of one pattern, which the lists in a node's grains multiply.
const maxExpanded = 1000

// Expand fills in {minion}, {grains[a]} and {pillar[a][b]}. A list or a mapping gives a text for each of its
// items or keys, and a key that the node lacks gives none.
func (n Node) Expand(pattern string) ([]string, error) {
	texts := []string{""}
	for rest := pattern; rest != ""; {
		literal, after, opens := strings.Cut(rest, "{")
		choices := []string{""}
		rest = ""
		if opens {
			var field string
			var closes bool
			var err error
			field, rest, closes = strings.Cut(after, "}")
			choices, err = n.choices(field)
			if err != nil || !closes {
				return nil, fmt.Errorf("cannot read %q, which may hold {minion}, {grains[KEY]} and {pillar[KEY]}", pattern)
			}
		}
		if len(texts)*len(choices) > maxExpanded {
			return nil, fmt.Errorf("%s stands for more than the limit of %d names", pattern, maxExpanded)
		}
		var longer []string
		for _, text := range texts {
			for _, choice := range choices {
				longer = append(longer, text+literal+choice)
			}
		}
		texts = longer
	}
	return texts, nil
}

func (n Node) choices(field string) ([]string, error) {
	if field == "minion" {
		return []string{n.Name}, nil
	}
	name, keys, _ := strings.Cut(field, "[")
	keys, closed := strings.CutSuffix(keys, "]")
	holder, known := map[string]*value.Dict{"grains": n.Grains, "pillar": n.Pillar}[name]
	if !known || !closed || keys == "" {
		return nil, strconv.ErrSyntax
	}
	switch found := value.Lookup(holder, keys, "][").(type) {
	case nil, value.NoneType:
		return nil, nil
	case *value.List, *value.Dict:
		items, err := value.Items(found)
		return value.Texts(items), err
	default:
		return []string{value.Text(found)}, nil
	}
}
