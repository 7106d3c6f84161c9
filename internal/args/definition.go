package args

// Definition is a named function of Salt's, declared once. F is the interface that its struct implements.
type Definition[F any] struct {
	Name string
	// Doc is one or two sentences on what the function does.
	Doc string
	// Subject is the kind of thing that a state's name stands for, or that a function tells of, where other code must know.
	Subject string
	// New returns a pointer to an empty argument struct.
	New func() F
}
