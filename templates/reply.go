package templates

import "strings"

// Reply is an answer to a person: paragraphs of Markdown from this package.
func Reply(to, head string, paragraphs []string) string {
	text := strings.Join(paragraphs, "\n\n")
	if len(text) > MaxMarkdown {
		// A cut inside a line could open a code span, and so bring a mention in it to life.
		text = text[:strings.LastIndexByte(text[:MaxMarkdown], '\n')+1] + "\n…"
	}
	return text + "\n\n" + Marker(ReplyMarker, to, head)
}

// Help lists the commands.
const Help = "| Command | Does | Who |\n|---|---|---|\n" +
	"| `/tiergate review` | Reviews what is not yet reviewed, also on a draft or a fork. | write access |\n" +
	"| `/tiergate waive [ID] REASON` | Waives a finding while its code is unchanged. With no id: the thread's finding, or else every open blocker. | an owner |\n" +
	"| `/tiergate approve` | Approves the present patch, as an approving review does. | an owner |\n" +
	"| `/tiergate tier Tn REASON` | Sets the tier of the files now in the pull request. | an owner |\n" +
	"| `/tiergate verified ID NOTE` | Vouches for a claim that no CI check can prove. | an owner |\n" +
	"| `/tiergate continue` | Grants more review rounds and tokens. | an owner |\n" +
	"| `/tiergate override REASON` | Passes this one commit whatever was found or not read. For outages. | an owner |\n" +
	"| `/tiergate help` | Shows this. | anyone |"
