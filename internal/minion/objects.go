package minion

import "context"

type objectsKey struct{}

// WithObjects says whether the caller of a function can use the Python objects that it returns, as a template
// can. Any other gets their text.
func WithObjects(ctx context.Context, usable bool) context.Context {
	return context.WithValue(ctx, objectsKey{}, usable)
}

// UsesObjects returns what WithObjects has said last.
func UsesObjects(ctx context.Context) bool { return ctx.Value(objectsKey{}) == true }
