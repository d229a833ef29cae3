package modeltest

// AddedLines counts the added lines that a prompt shows of each file.
func AddedLines(prompt string) map[string]int {
	counts := map[string]int{}
	for _, l := range changedLines(prompt) {
		if l.added {
			counts[l.path]++
		}
	}
	return counts
}
