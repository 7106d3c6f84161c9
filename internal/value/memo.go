package value

// memoAfter is how many values a walk visits before it starts to remember the containers among them.
const memoAfter = 1 << 20

// memo stops a walk from taking exponential time on data that reaches one container by many paths,
// such as a list that holds another twice, forty times over. Ordinary data never makes it allocate.
type memo[K comparable, V any] struct {
	visited int
	results map[K]V
}

// visit counts a container of a size, and returns what is remembered of it.
func (m *memo[K, V]) visit(key K, size int) (V, bool) {
	m.visited += 1 + size
	result, ok := m.results[key]
	return result, ok
}

func (m *memo[K, V]) remember(key K, result V) {
	if m.visited < memoAfter {
		return
	}
	if m.results == nil {
		m.results = map[K]V{}
	}
	m.results[key] = result
}
