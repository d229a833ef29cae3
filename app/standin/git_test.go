package standin_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app/standin"
)

func TestGitFetchesBySHAWithoutBlobs(t *testing.T) {
	w, dir := newWorld(t), t.TempDir()
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprint("many/", i)] = fmt.Sprintln(i)
	}
	sha := must(w.pull.Push(standin.Commit{Files: files, Changes: []standin.Change{
		{Path: "odd \"name\"\n", From: "b.txt"}, {Path: "link", Mode: standin.ModeSymlink, Content: []byte("a.txt")},
	}}))
	pushed := last[github.PushEvent](w)
	w.equal("push", []any{len(pushed.Commits[0].Added), pushed.Commits[0].Removed, pushed.GetForced()}, []any{62, []string{"b.txt"}, false})
	head := must(w.pull.Push(standin.Commit{}))

	must(w.git(dir, "init", "--bare"))
	w.fails("Authentication failed", second(w.git(dir, "ls-remote", w.remote("wrong"))))
	must(w.git(dir, "remote", "add", "origin", w.remote(w.repo.Token())))
	w.equal("refs/pull", must(w.git(dir, "ls-remote", "origin", "refs/pull/*", "refs/scratch")), head+"\trefs/pull/1/head")
	fetch := []string{"fetch", "--depth=1", "--filter=blob:none", "origin", sha}
	w.repo.LagCommit(sha, 1)
	w.fails("not our ref", second(w.git(dir, fetch...)))
	must(w.git(dir, fetch...))
	missing := func() (blobs []string) {
		for _, line := range strings.Fields(must(w.git(dir, "rev-list", "--objects", "--missing=print", sha))) {
			if blob, absent := strings.CutPrefix(line, "?"); absent {
				blobs = append(blobs, blob)
			}
		}
		return blobs
	}
	w.equal("blobs left behind", len(missing()), 63)
	// So many wants make git compress its request.
	must(w.git(dir, append([]string{"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--filter=blob:none", "origin"}, missing()...)...))
	w.equal("blobs still missing", len(missing()), 0)
	w.fails("403", second(w.git(dir, "push", "origin", sha+":refs/heads/fix")))
	w.equal("git is logged apart", []bool{len(w.server.Requests()) > 0, len(w.server.GitRequests()) > 0}, []bool{false, true})
}

func TestTheAppPushesAndOpensAPullRequest(t *testing.T) {
	w, dir := newWorld(t, granting("contents")), t.TempDir()
	must(w.git(dir, "clone", w.remote(w.repo.Token()), "."))
	must(w.git(dir, "-c", "user.name=app", "-c", "user.email=app@example.com", "commit", "--allow-empty", "-m", "Fix"))
	must(w.git(dir, "push", "origin", "HEAD:refs/heads/fix/one"))
	w.fails("hidden ref", second(w.git(dir, "push", "--force", "origin", "HEAD:refs/pull/1/head")))
	w.equal("push", last[github.PushEvent](w).GetRef(), "refs/heads/fix/one")
	asked := &github.NewPullRequest{Title: new("Fix"), Head: new("fix/one"), Base: new("main")}
	w.equal("author", got(w.rest.PullRequests.Create(t.Context(), org, name, asked)).GetUser().GetType(), "Bot")
	w.refused("a second one", 422, errOf(w.rest.PullRequests.Create(t.Context(), org, name, asked)))
	listed := got(w.rest.PullRequests.List(t.Context(), org, name, &github.PullRequestListOptions{Head: "acme:fix/one"}))
	w.equal("listed by head", len(listed), 1)

	replay := must(w.server.CreateRepo(standin.RepoSpec{Owner: "owner", Name: "replay", Personal: true, From: dir, At: "HEAD~1"}))
	w.ok(replay.SetBranch("agent", "next", w.repo.Tip("fix/one")))
	must(replay.Open(standin.PullSpec{By: "agent", Branch: "next"}))
	w.equal("borrowed history", string(must(replay.ReadFile("next", "b.txt"))), "b\n")
}

func TestCompare(t *testing.T) {
	w := newWorld(t)
	compare := func(base, head string, options *github.ListOptions) (*github.CommitsComparison, *github.Response, error) {
		return w.rest.Repositories.CompareCommits(t.Context(), org, name, base, head, options)
	}
	start := w.repo.Tip("main")
	tip := must(w.repo.Commit(standin.Commit{By: "owner", Files: map[string]string{"c.txt": "c\n"}}))
	must(w.pull.Push(standin.Commit{Author: "dependabot[bot]", Verified: true}))
	result := got(compare("refs/heads/main", "feature/x", &github.ListOptions{PerPage: 1, Page: 2}))
	w.equal("comparison", []any{result.GetStatus(), result.GetTotalCommits(), result.BaseCommit.GetSHA(), result.MergeBaseCommit.GetSHA()}, []any{"diverged", 2, tip, start})
	commit := result.Commits[0]
	w.equal("commit", []any{commit.Author.GetLogin(), commit.Committer.GetLogin(), commit.Commit.Verification.GetVerified()}, []any{"dependabot[bot]", "agent", true})
	w.equal("base.sha is stale", w.getPull().GetBase().GetSHA(), start)

	merged := must(w.repo.Merge("agent", "feature/x", "main"))
	w.equal("merge base after a merge", got(compare("main", merged, nil)).MergeBaseCommit.GetSHA(), tip)
	w.equal("a merge against its first parent", last[github.PushEvent](w).HeadCommit.Added, []string{"c.txt"})
	orphan := must(w.repo.Commit(standin.Commit{By: "agent", Branch: "orphan", Orphan: true}))
	w.fails("404 No common ancestor", errOf(compare("main", orphan, nil)))
	w.refused("an unknown commit", 404, errOf(compare("main", strings.Repeat("a", 40), nil)))
	w.refused("a prefix is no ref", 404, errOf(w.rest.Git.GetRef(t.Context(), org, name, "heads/feature")))
	w.fails("no valid branch name", w.repo.SetBranch("agent", "../outside", "main"))
}

func TestAStackIsSquashedAndRetargeted(t *testing.T) {
	w := newWorld(t)
	must(w.repo.Commit(standin.Commit{By: "agent", Branch: "child", From: "feature/x", Files: map[string]string{"b.txt": "child\n"}}))
	child := must(w.repo.Open(standin.PullSpec{By: "agent", Branch: "child", Base: "feature/x"}))
	squashed := must(w.pull.SquashMerge("owner"))
	w.equal("merged", w.getPull().GetMerged(), true)
	w.ok(w.repo.DeleteBranch("owner", "feature/x"))
	edited := last[github.PullRequestEvent](w)
	w.equal("retarget", []string{edited.GetAction(), edited.Changes.Base.Ref.GetFrom(), child.Snapshot().Base}, []string{"edited", "feature/x", "main"})

	head := must(w.repo.Rebase("agent", "child", "main"))
	pushed := last[github.PushEvent](w)
	w.equal("the parent's commit is dropped", []any{pushed.GetForced(), len(pushed.Commits), pushed.Commits[0].GetID()}, []any{true, 2, squashed})
	w.equal("synchronize", last[github.PullRequestEvent](w).GetAfter(), head)
	must(w.repo.Commit(standin.Commit{By: "owner", Files: map[string]string{"b.txt": "main\n"}}))
	w.equal("conflict", errors.Is(second(w.repo.Rebase("agent", "child", "main")), standin.ErrConflict), true)

	w.ok(child.Close("agent"))
	later := must(child.Push(standin.Commit{}))
	w.equal("a closed head stays", child.Head(), head)
	w.ok(child.Reopen("agent"))
	w.equal("a reopened head catches up", child.Head(), later)
}

func TestForksInTheMergeQueue(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	fork := w.repo.Fork("outsider")
	head := must(fork.Commit(standin.Commit{By: "outsider", Files: map[string]string{"b.txt": "fork\n"}}))
	pull := must(w.repo.Open(standin.PullSpec{By: "outsider", Fork: fork, Branch: "main"}))
	w.equal("head.repo", last[github.PullRequestEvent](w).PullRequest.Head.Repo.GetFullName(), "outsider/shop")
	run := got(w.rest.Checks.CreateCheckRun(ctx, org, name, github.CreateCheckRunOptions{Name: "gate", HeadSHA: head}))
	w.ok(w.repo.Rerun("owner", run.GetID()))
	w.equal("pull_requests", len(last[github.CheckRunEvent](w).CheckRun.PullRequests), 0)
	w.ok(fork.DeleteFork())
	w.equal("head.repo is null", got(w.rest.PullRequests.Get(ctx, org, name, 2)).Head.Repo == nil, true)

	groups := must(w.repo.Enqueue("owner", w.pull, pull))
	group := last[github.MergeGroupEvent](w).MergeGroup
	w.equal("ref", group.GetHeadRef(), "refs/heads/gh-readonly-queue/main/pr-2-"+groups[0].HeadSHA)
	w.equal("both changes", string(must(w.repo.ReadFile(group.GetHeadSHA(), "a.txt")))+string(must(w.repo.ReadFile(group.GetHeadSHA(), "b.txt"))), lines(5, 25)+"fork\n")
	queued := func() int {
		return len(got(w.rest.Git.ListMatchingRefs(ctx, org, name, &github.ReferenceListOptions{Ref: "heads/gh-readonly-queue/main/"})))
	}
	w.equal("refs", queued(), 2)
	w.ok(w.repo.DestroyGroup("owner", groups[0]))
	w.equal("destroyed", []any{queued(), last[github.MergeGroupEvent](w).GetAction()}, []any{0, "destroyed"})
}
