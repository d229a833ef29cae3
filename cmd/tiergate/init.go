package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/workspace"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type initCmd struct {
	Repo     string `default:"." placeholder:"DIR" help:"The repository."`
	Observe  bool   `help:"Start in observe mode, which reports and blocks nothing."`
	PrePush  bool   `help:"Add a git hook that reviews each branch before it is pushed."`
	StopHook bool   `help:"Add a Claude Code hook that sends the agent back to fix what blocks."`
	Contract bool   `help:"Add starter files for the delivery contract."`
	Action   bool   `help:"Add the workflows that run Tiergate as a GitHub Action, with no server."`
	DryRun   bool   `help:"Print the policy, and write nothing."`
}

func (initCmd) Help() string {
	return `Reads the packages and what uses them, and gives each a tier with its reason. What it cannot tell is T0. No file is ever overwritten, so it can be run again to add a hook.

The policy of an organisation's .github repository is the default for its repositories that have none.

Examples:

	tiergate init
	tiergate init --observe --pre-push --stop-hook
	tiergate init --dry-run > draft.yml`
}

func (c initCmd) Run(ctx context.Context) error {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.Root == "" {
		return errors.New("this repository has no work tree to write a policy in")
	}
	tree, err := treeAt(ctx, repo, "")
	if err != nil {
		return err
	}
	proposal, err := workspace.Propose(ctx, tree)
	if err != nil {
		return err
	}
	proposal.Observe = c.Observe
	if c.DryRun {
		_, err = fmt.Print(proposal.Policy())
		return err
	}

	w := starterWriter{root: repo.Root}
	existing := slices.IndexFunc(tree.Paths(), tiers.IsPolicy)
	if existing >= 0 {
		w.kept(tree.Paths()[existing], "`tiergate init --dry-run` prints a fresh proposal.")
	} else {
		fmt.Println(pen().Proposal(proposal))
		w.add(templates.Starter{Path: tiers.PolicyPaths[0], Text: proposal.Policy()}, "")
	}
	c.addExtras(ctx, repo, &w, proposal)
	if w.err == nil && existing < 0 {
		fmt.Println("\nNext: correct the tiers, try them on past changes with `tiergate backtest`, and merge the policy into the default branch.")
		fmt.Println("It takes the place of any default in your organisation's .github repository. To make it that default, merge it there instead.")
	}
	return w.err
}

func (c initCmd) addExtras(ctx context.Context, repo *git.Local, w *starterWriter, proposal templates.Proposal) {
	if c.PrePush {
		w.addGitHook(ctx, repo, templates.PrePushHook())
	}
	if c.StopHook {
		script, settings := templates.StopHook()
		w.add(script, "")
		w.add(settings, "Unless it runs "+script.Path+" already, merge this into it:\n"+settings.Text)
	}
	if c.Action {
		w.add(templates.Starter{Path: ".github/workflows/tiergate.yml", Text: templates.ActionWorkflow()}, "")
		w.add(templates.Starter{Path: ".github/workflows/tiergate-relay.yml", Text: templates.ActionRelay()}, "")
	}
	if c.Contract {
		for _, file := range templates.ContractStarters(proposal.Setup) {
			w.add(file, "")
		}
	}
}
