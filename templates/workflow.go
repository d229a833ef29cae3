package templates

import _ "embed"

var (
	//go:embed workflows/tiergate.yml
	actionWorkflow string
	//go:embed workflows/tiergate-relay.yml
	actionRelay string
)

// ActionWorkflow is the starter .github/workflows/tiergate.yml.
func ActionWorkflow() string { return actionWorkflow }

// ActionRelay is the starter .github/workflows/tiergate-relay.yml. It is a file of
// its own because a workflow cannot wait for its own end. Without it, a review is
// heard only at the pull request's next push or command.
func ActionRelay() string { return actionRelay }
