package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tiergate/tiergate/reviewer/backtest"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

type backtestCmd struct {
	Last      int    `short:"n" default:"100" placeholder:"N" help:"How many merged changes to replay. Default: ${default}."`
	Base      string `placeholder:"REF" help:"The branch whose history is replayed. Default: the default branch."`
	repoFlags `embed:""`
	Format    format `enum:"text,json" default:"text" help:"One of ${enum}."`
	HTML      string `name:"html" placeholder:"FILE" help:"Also write a report with charts."`
	WithModel bool   `help:"Have the model review each change too. This spends tokens."`

	cacheFlags    `embed:""`
	modelSettings `embed:"" group:"Model"`
}

func (backtestCmd) Help() string {
	return `Uses the policy and rules in the work tree, so a draft need not be committed. Calls no model unless asked. Exits 0 whatever would have blocked, and 3 if a model call failed.

Examples:

	tiergate backtest
	tiergate backtest --last 500 --policy draft.yml --html backtest.html
	tiergate backtest --last 10 --with-model`
}

func (c backtestCmd) Run(ctx context.Context) error {
	switch {
	case c.Last < 1:
		return errors.New("--last must be at least 1")
	case !c.WithModel:
		c.Model = ""
	case c.Model == "":
		return errors.New("--with-model needs TIERGATE_MODEL")
	}
	result, err := c.replay(ctx)
	if err != nil {
		return err
	}
	if c.Format == asJSON {
		err = printJSON(result)
	} else {
		_, err = fmt.Print(pen().Backtest(result))
	}
	if err == nil && c.HTML != "" {
		err = c.writePage(result)
	}
	if err == nil && result.Stopped(tiers.ModelFailed) {
		return exitIncomplete
	}
	return err
}

func (c backtestCmd) writePage(result tiers.Backtest) error {
	var page bytes.Buffer
	if err := templates.BacktestPage(result).Write(&page); err != nil {
		return err
	}
	if err := os.WriteFile(c.HTML, page.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return nil
}

func (c backtestCmd) replay(ctx context.Context) (result tiers.Backtest, err error) {
	repo, err := git.Open(ctx, c.Repo)
	if err != nil {
		return result, err
	}
	defer repo.Close()
	tip, err := baseCommit(ctx, repo, c.Base)
	if err != nil {
		return result, err
	}
	history, err := repo.History(ctx, tip, c.Last)
	if err != nil {
		return result, err
	} else if len(history) == 0 {
		return result, errors.New("the branch has no change after its first commit; in a shallow clone, run `git fetch --unshallow`")
	}
	trial := backtest.Trial{Repo: repo.Repo}
	if trial.Standard, err = c.standard(ctx, repo, ""); err != nil {
		return result, err
	}
	if trial.Engine, err = c.engine(); err != nil {
		return result, err
	}
	if c.WithModel {
		if trial.Cache, err = c.folder(repo); err != nil {
			return result, err
		}
	}
	const width = 30
	_, erase := progress("")
	defer erase()
	trial.Progress = func(done, total int) {
		full := width * done / total
		show, _ := progress("Replaying [" + strings.Repeat("#", full) + strings.Repeat(" ", width-full) + "]")
		show(done, total)
	}
	return trial.Run(ctx, history)
}
