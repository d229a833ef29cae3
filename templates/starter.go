package templates

import "embed"

//go:embed starter
var starters embed.FS

// Starter is a file that `tiergate init` can write.
type Starter struct {
	// Path is from the top of the work tree.
	Path, Text string
}

func starter(path, name string) Starter {
	text, err := starters.ReadFile("starter/" + name)
	if err != nil {
		panic(err) // the names are constants of this file
	}
	return Starter{path, string(text)}
}

// PrePushHook is git's hook. Its path is within the folder of hooks.
func PrePushHook() Starter { return starter("pre-push", "pre-push.sh") }

// StopHook is Claude Code's hook, and the settings that register it.
func StopHook() (script, settings Starter) {
	return starter(".claude/hooks/tiergate-stop.sh", "stop.sh"), starter(".claude/settings.json", "settings.json")
}

// ContractStarters claim nothing and bind no change: the list is empty, and the
// templates lie outside the active folders.
func ContractStarters(setup []string) []Starter {
	environment := starter("init.sh", "init.sh")
	for _, command := range setup {
		environment.Text += command + "\n"
	}
	return []Starter{
		environment, {"feature_list.json", "[]\n"},
		starter("docs/plan/template.md", "plan.md"), starter("docs/todo/template.md", "todo.md"), starter("docs/progress/template.md", "progress.md"),
	}
}
