package weakened

import (
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// quoted fills every byte of a string in a listing's code, line ends too, so that a line of code
// never starts inside one.
const quoted = '"'

var heredoc = pattern(`^[^#]*?(<<[~-]?['"]?([A-Z_][A-Z0-9_]*)['"]?)`)

// lex returns text with comments blanked and strings filled, offset for offset, and the comments.
func lex(lang *language, file *source.File) (string, []span) {
	code := []byte(file.Text)
	var comments []span
	var blocks []source.Region
	if lang.id == ruby {
		blocks = rubyBlocks(file.Text)
	}
	for _, regions := range [][]source.Region{file.Regions(), blocks} {
		for _, r := range regions {
			if r.Kind == source.Comment && code[r.Start] != '=' {
				comments = append(comments, span{r.Start, r.End})
			}
			for i := r.Start; i < r.End; i++ {
				if r.Kind != source.Comment {
					code[i] = quoted
				} else if code[i] != '\n' {
					code[i] = ' '
				}
			}
		}
	}
	return string(code), comments
}

// rubyBlocks finds here-documents and =begin comments, which the scanner takes for code. Specs are
// full of the first, and the second is a way to comment one out.
func rubyBlocks(text string) []source.Region {
	var blocks []source.Region
	var open source.Region
	closer := ""
	for at := 0; at < len(text); at = lineEnd(text, at) + 1 {
		end := lineEnd(text, at)
		switch line := text[at:end]; {
		case closer != "":
			if strings.TrimSpace(line) == closer {
				open.End, closer = end, ""
				blocks = append(blocks, open)
			}
		case strings.HasPrefix(line, "=begin"):
			open, closer = source.Region{Start: at, Kind: source.Comment}, "=end"
		case strings.Contains(line, "<<"):
			if m := heredoc().FindStringSubmatchIndex(line); m != nil {
				// The rest of the opening line is code, and may close a bracket.
				blocks = append(blocks, source.Region{Start: at + m[2], End: at + m[3], Kind: source.Quote})
				open, closer = source.Region{Start: end, Kind: source.String}, line[m[4]:m[5]]
			}
		}
	}
	return blocks
}
