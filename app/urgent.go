package app

import "context"

type urgentKey struct{}

// Urgent reports whether the write made under ctx takes down a green check, and
// so must not be put off to spare GitHub.
func Urgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

// urgentIfGreen marks the write of f if it ends a green result.
func (g *gate) urgentIfGreen(ctx context.Context, f face) context.Context {
	if shown := g.heeded(f.name); shown != nil && shown.GetConclusion() == "success" && f.conclusion != "success" {
		return context.WithValue(ctx, urgentKey{}, true)
	}
	return ctx
}
