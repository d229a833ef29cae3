package templates

// Thousands is a count with its digits grouped, for pages that are built in other packages.
func Thousands(n int) string { return thousands(n) }
