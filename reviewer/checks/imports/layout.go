// Package imports finds what a file imports.
package imports

// Layout is a tree's files.
type Layout struct{}

// Resolved is an import and its target.
type Resolved struct{}

// Reads reports whether imports are understood in a file of that name.
func Reads(string) bool { return true }
