package model

import "unicode/utf8"

// EstimateTokens guesses a text's size in tokens, a little on the high side.
func EstimateTokens(text string) int {
	// Counted in twelfths of a token. Source code averages nearly four bytes a
	// token; numbers, hashes and other scripts are far denser.
	twelfths := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			twelfths += 6
		case '0' <= c && c <= '9':
			twelfths += 12
		default:
			twelfths += 4
		}
	}
	return (twelfths + 11) / 12
}

func promptEstimate(req Request) int { return EstimateTokens(req.System) + EstimateTokens(req.User) }

// truncated reports whether a server that counted so many prompt tokens must
// have dropped part of the prompt, as Ollama does without saying so.
func truncated(req Request, read int) bool {
	// No context window is this small, so a lower count is a placeholder for none.
	const smallestWindow = 256
	if read <= 0 || promptEstimate(req) < smallestWindow {
		return false
	}
	if read < fewestTokens(req.System)+fewestTokens(req.User) {
		return true
	}
	// A slight cut stays above that bound, but leaves the count at the window's size.
	const below, above, margin = 1, 3, 16
	for window := 2048; window <= read+below; window *= 2 {
		if read <= window+above {
			return (len(req.System)+len(req.User))/4 > read+margin
		}
	}
	return false
}

// fewestTokens is a lower bound, about half of a usual count. It rests on words and
// lines, which tokens seldom span, since indentation and rulers shrink to almost nothing.
func fewestTokens(text string) int {
	pieces, ideographs := 0, 0
	inWord, inLine := false, false
	for _, r := range text {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r >= utf8.RuneSelf
		if letter && !inWord || r == '\n' && inLine {
			pieces++
		}
		if r >= 0x3040 && r <= 0xD7AF {
			ideographs++
		}
		inWord, inLine = letter, letter || inLine && r != '\n'
	}
	return min(pieces+ideographs/3, len(text)/5)
}
