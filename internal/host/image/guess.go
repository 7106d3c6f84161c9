package image

import "slices"

// Guess is an answer that a simulated node made up.
type Guess struct {
	Kind GuessKind
	// What is the command, the query or the function.
	What string
}

// GuessKind says why there was no real answer.
type GuessKind string

// The kinds of guess.
const (
	NoAnswer   GuessKind = "a command without an answer"
	NoMineData GuessKind = "missing mine data"
	NoPython   GuessKind = "Python that was not run"
)

func (g Guess) String() string { return string(g.Kind) + ": " + g.What }

// Guess records that something was made up for this machine.
func (i *Image) Guess(guess Guess) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.guesses = append(i.guesses, guess)
}

// Guesses lists what was made up, once for each time that it was asked.
func (i *Image) Guesses() []Guess {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Clip(i.guesses)
}
