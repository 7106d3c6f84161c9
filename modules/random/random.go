// Package random is the execution functions for random and seeded values.
package random

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"math/big"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/jinja/saltfilters"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyrandom"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/hashutil"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Hash]("random.hash", "Returns a digest of a text."),
		modules.Define[Encode]("random.str_encode", "Encodes a text as base64."),
		modules.Define[Text]("random.get_str", "Returns a random text that can serve as a password."),
		modules.Define[Integer]("random.rand_int", "Returns a random integer between two others, which count too."),
		modules.Define[Seed]("random.seed", "Returns an integer below a limit that stays the same for a node."),
		modules.Define[Sample]("random.sample", "Returns some items of a list, picked at random."),
		modules.Define[Shuffle]("random.shuffle", "Returns a list in random order."),
	}
}

type Hash struct {
	Input     hashutil.Data `salt:"value,required" doc:"The text."`
	Algorithm string        `salt:"algorithm" default:"sha512" doc:"The hash, such as md5 or sha256."`
}

func (r *Hash) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&hashutil.Digest{Input: r.Input, Algorithm: r.Algorithm}).Call(ctx, env, h)
}

type Encode struct {
	Input   hashutil.Data `salt:"value,required" doc:"The text."`
	Encoder string        `salt:"encoder" default:"base64" doc:"The encoding; there is only base64."`
}

func (e *Encode) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if e.Encoder != "base64" {
		return nil, args.Mismatch("the encoder base64", value.Str(e.Encoder))
	}
	return saltfilters.Filter("base64_encode")(nil, value.Bytes(e.Input), value.Args{})
}

// maxLength is far above the length of any password.
const maxLength = 1 << 20

type Text struct {
	Length      int    `salt:"length" default:"20" doc:"The number of characters."`
	Chars       string `salt:"chars" doc:"The characters to pick from, in place of the classes."`
	Lowercase   bool   `salt:"lowercase" default:"true" doc:"Use a to z."`
	Uppercase   bool   `salt:"uppercase" default:"true" doc:"Use A to Z."`
	Digits      bool   `salt:"digits" default:"true" doc:"Use 0 to 9."`
	Punctuation bool   `salt:"punctuation" default:"true" doc:"Use ASCII's punctuation."`
	Whitespace  bool   `salt:"whitespace" doc:"Use white space."`
	Printable   bool   `salt:"printable" doc:"Use all five classes."`
}

func (t *Text) alphabet() []rune {
	if t.Chars != "" && !t.Printable {
		return []rune(t.Chars)
	}
	var alphabet []rune
	add := func(wanted bool, chars string) {
		if wanted || t.Printable {
			alphabet = append(alphabet, []rune(chars)...)
		}
	}
	add(t.Lowercase, "abcdefghijklmnopqrstuvwxyz")
	add(t.Uppercase, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	add(t.Digits, "0123456789")
	add(t.Punctuation, "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
	add(t.Whitespace, " \t\n\r\v\f")
	return alphabet
}

func (t *Text) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	alphabet := t.alphabet()
	if len(alphabet) == 0 {
		return nil, errors.New("there are no characters to pick from")
	}
	if t.Length < 0 || t.Length > maxLength {
		return nil, fmt.Errorf("the length must be from 0 to %d", maxLength)
	}
	text, size := make([]rune, t.Length), big.NewInt(int64(len(alphabet)))
	for i := range text {
		pick, err := rand.Int(rand.Reader, size)
		if err != nil {
			return nil, err
		}
		text[i] = alphabet[pick.Int64()]
	}
	return value.Str(text), nil
}

// between gives Python's own number for a seed.
func between(first, last int, seed value.Value) (value.Value, error) {
	span := last - first + 1
	if last < first || span <= 0 || int64(span) > math.MaxUint32 {
		return nil, fmt.Errorf("the range from %d to %d must hold from 1 to %d numbers", first, last, uint32(math.MaxUint32))
	}
	var generator *pyrandom.Random
	if number, ok := value.AsInt(seed); ok {
		generator = pyrandom.FromInt(big.NewInt(number))
	} else if value.IsNone(seed) {
		generator = pyrandom.FromText(rand.Text())
	} else {
		generator = pyrandom.FromText(value.Text(seed))
	}
	return value.Int(first + generator.Below(span)), nil
}

type Integer struct {
	Start int         `salt:"start" default:"1" doc:"The lowest."`
	End   int         `salt:"end" default:"10" doc:"The highest."`
	Seed  value.Value `salt:"seed" doc:"A text or integer that fixes the answer."`
}

func (i *Integer) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return between(i.Start, i.End, i.Seed)
}

type Seed struct {
	Limit int         `salt:"range" default:"10" doc:"One more than the highest answer."`
	Seed  value.Value `salt:"hash" doc:"A text or integer that fixes the answer; by default the node's name."`
}

func (s *Seed) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if value.IsNone(s.Seed) {
		s.Seed = cmp.Or[value.Value](env.Grains.Field("id"), value.Str(env.Config.ID))
	}
	return between(0, s.Limit-1, s.Seed)
}

type Sample struct {
	Items value.Value `salt:"value,required" doc:"The list."`
	Size  int         `salt:"size,required" doc:"How many to pick."`
	Seed  value.Value `salt:"seed" doc:"A text that fixes the answer."`
}

func (s *Sample) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return saltfilters.Filter("random_sample")(nil, s.Items, value.Positional(value.Int(s.Size), value.OrNone(s.Seed)))
}

type Shuffle struct {
	Items value.Value `salt:"value,required" doc:"The list."`
	Seed  value.Value `salt:"seed" doc:"A text that fixes the answer."`
}

func (s *Shuffle) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return saltfilters.Filter("random_shuffle")(nil, s.Items, value.Positional(value.OrNone(s.Seed)))
}
