package check

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/value"
)

// maxIndexed leaves out the files that are too large to be code.
const maxIndexed = 1 << 20

func isWordPart(char rune) bool {
	return char == '_' || unicode.IsLetter(char) || unicode.IsDigit(char)
}

// wordsOf yields the words of a text. One with dashes comes whole and in parts.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return char != '-' && !isWordPart(char) }) {
			word = strings.Trim(word, "-")
			if !yield(word) {
				return
			}
			if !strings.Contains(word, "-") {
				continue
			}
			for part := range strings.SplitSeq(word, "-") {
				if part != word && !yield(part) {
					return
				}
			}
		}
	}
}

// wordIndex has for each word the only file that holds it, or "" if there are several.
type wordIndex map[string]string

// codeOf returns the files of the file roots.
func codeOf(project *project.Project) (sources []*diag.Source) {
	for _, env := range project.Files.Envs() {
		files, _ := project.Files.List(env, "") // the nodes report unreadable roots
		for _, file := range files {
			if !file.Info.Mode().IsRegular() || file.Size() > maxIndexed || project.Checkout != "" && isBesideFormula(file.Path) {
				continue
			}
			if source, err := file.Source(); err == nil {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// isBesideFormula holds for a checkout's own tests and documents, which name keys but read none.
func isBesideFormula(file string) bool {
	folder, _, isInFolder := strings.Cut(file, "/")
	return !isInFolder || slices.Contains([]string{"test", "tests", "doc", "docs", "metadata"}, folder) && !strings.Contains(file, "/states/")
}

// indexWords reads whatever could name a key of the pillar: the code, the pillar's top files, and the settings.
func indexWords(project *project.Project, code []*diag.Source) wordIndex {
	index := wordIndex{}
	index.add("", value.Repr(project.Config.Opts))
	// Where one root lies within another, a file is listed twice.
	seen := map[string]bool{}
	for _, source := range code {
		if !seen[source.Name] {
			index.add(source.Name, source.Text)
		}
		seen[source.Name] = true
	}
	for _, env := range project.Pillar.Roots.Envs() {
		if top, err := project.Pillar.Roots.Find(env, "top.sls"); err == nil {
			source, _ := top.Source() // the nodes report why not
			index.add("", cmp.Or(source, &diag.Source{}).Text)
		}
	}
	return index
}

func (w wordIndex) add(file, text string) {
	for word := range wordsOf(text) {
		if first, known := w[word]; !known {
			w[word] = file
		} else if first != file && first != "" {
			w[word] = ""
		}
	}
}

func (w wordIndex) hasBeyond(word, file string) bool {
	only, known := w[word]
	return known && only != file
}

// composes reports whether a template may put a word together, as with 'generate_' ~ kind.
func (w wordIndex) composes(word string) bool {
	for part := range partsOf(word) {
		if _, known := w[part]; known {
			return true
		}
	}
	return false
}

// partsOf yields what stands up to each underscore of a word, and from it on.
func partsOf(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at, char := range word {
			if char == '_' && (!yield(word[:at+1]) || !yield(word[at:])) {
				return
			}
		}
	}
}

// referredWords returns the words of a model's references and queries, as far as its files have been read.
func referredWords(project *project.Project) wordIndex {
	index := wordIndex{}
	for _, model := range project.Pillar.Models {
		for _, source := range model.Sources() {
			for line := range strings.Lines(source.Text) {
				_, references, _ := strings.Cut(line, "$")
				index.add("", references)
			}
		}
	}
	return index
}

// tagIndex reads each template's tags once.
type tagIndex struct{ bySource sync.Map }

func (i *tagIndex) of(source *diag.Source) []jinja.Tag {
	tags, known := i.bySource.Load(source)
	if !known {
		tags = jinja.Index(source, jinja.DefaultSyntax())
		i.bySource.Store(source, tags)
	}
	return tags.([]jinja.Tag)
}

// count says how often a word stands in a template's tags.
func (i *tagIndex) count(source *diag.Source, word string) (count int) {
	for _, tag := range i.of(source) {
		for _, token := range tag.Words {
			for written := range wordsOf(token.Text) {
				if written == word {
					count++
				}
			}
		}
	}
	return count
}
