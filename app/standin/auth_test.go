package standin_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app/standin"
)

func TestOnlyAValidJWTIsTheApp(t *testing.T) {
	w := newWorld(t)
	key := must(jwt.ParseRSAPrivateKeyFromPEM(w.server.App().PrivateKey))
	getApp := func(method jwt.SigningMethod, key any, issuer int64, life time.Duration) error {
		claims := jwt.MapClaims{"iss": issuer, "iat": time.Now().Unix() - 60, "exp": time.Now().Add(life).Unix()}
		signed := must(jwt.NewWithClaims(method, claims).SignedString(key))
		return errOf(w.client(nil).WithAuthToken(signed).Apps.Get(t.Context(), ""))
	}
	id := w.server.App().ID
	w.server.Advance(48 * time.Hour)
	w.ok(getApp(jwt.SigningMethodRS256, key, id, time.Minute))
	w.refused("another issuer", 401, getApp(jwt.SigningMethodRS256, key, id+1, time.Minute))
	w.refused("expired", 401, getApp(jwt.SigningMethodRS256, key, id, -time.Second))
	w.refused("too long a life", 401, getApp(jwt.SigningMethodRS256, key, id, time.Hour))
	w.refused("another algorithm", 401, getApp(jwt.SigningMethodRS512, key, id, time.Minute))
	w.refused("a token for a JWT", 401, errOf(w.rest.Apps.Get(t.Context(), "")))
	w.refused("a JWT for a token", 401, errOf(w.client(w.apps).Repositories.Get(t.Context(), org, name)))

	_, response, err := w.rest.Repositories.Get(t.Context(), org, name)
	w.ok(err)
	w.equal("Date follows the clock", time.Until(must(http.ParseTime(response.Header.Get("Date")))) > 47*time.Hour, true)
}

func TestTokensAreNarrowedAndExpire(t *testing.T) {
	w, ctx := newWorld(t, func(o *standin.Options) { o.Enterprise = true }), t.Context()
	must(w.server.CreateRepo(standin.RepoSpec{Owner: org, Name: "other"}))
	apps := w.client(w.apps).Apps
	installations := got(apps.ListInstallations(ctx, nil))
	w.equal("installations", len(installations), 1)
	w.equal("repositories", got(w.rest.Apps.ListRepos(ctx, nil)).GetTotalCount(), 2)

	asked := &github.InstallationTokenOptions{RepositoryIDs: []int64{w.repo.ID()}, Permissions: &github.InstallationPermissions{Contents: new("write")}}
	w.refused("more than was granted", 422, errOf(apps.CreateInstallationToken(ctx, installations[0].GetID(), asked)))
	asked.Permissions.Contents = new("read")
	token := got(apps.CreateInstallationToken(ctx, installations[0].GetID(), asked))
	w.equal("permissions", token.Permissions, &github.InstallationPermissions{Contents: new("read"), Metadata: new("read")})

	narrow := w.client(nil).WithAuthToken(token.GetToken())
	w.equal("clone_url", got(narrow.Repositories.Get(ctx, org, name)).GetCloneURL(), w.repo.CloneURL())
	w.refused("another repository", 404, errOf(narrow.Repositories.Get(ctx, org, "other")))
	_, response, err := narrow.PullRequests.Get(ctx, org, name, 1)
	w.refused("a missing permission", 403, err)
	w.equal("accepted", response.Header.Get("X-Accepted-GitHub-Permissions"), "pull_requests=read")

	request := must(narrow.NewRequest(http.MethodGet, "repos/acme/shop", nil))
	request.Header.Set("User-Agent", "")
	w.refused("no User-Agent", 403, second(narrow.Do(ctx, request, nil)))
	w.server.ExpireTokens()
	w.refused("an expired token", 401, errOf(narrow.Repositories.Get(ctx, org, name)))
}

func TestAnEventNeedsItsPermission(t *testing.T) {
	w := &world{T: t}
	w.fails("issues: read", second(standin.Start(standin.Options{Events: []string{"issue_comment"}})))
}

func TestRolesTeamsAndIssues(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	level := got(w.rest.Repositories.GetPermissionLevel(ctx, org, name, "owner"))
	w.equal("a maintainer", level.GetPermission()+" "+level.GetRoleName(), "write maintain")
	w.refused("nobody", 404, errOf(w.rest.Repositories.GetPermissionLevel(ctx, org, name, "nobody")))
	w.ok(w.server.SetTeam(org, "leads", "owner"))
	w.equal("member", got(w.rest.Teams.GetTeamMembershipBySlug(ctx, org, "leads", "owner")).GetState(), "active")
	w.refused("no member", 404, errOf(w.rest.Teams.GetTeamMembershipBySlug(ctx, org, "leads", "agent")))
	w.refused("issues: read", 403, errOf(w.rest.Issues.Create(ctx, org, name, &github.IssueRequest{Title: new("Debt")})))

	w = newWorld(t, granting("issues"))
	number := got(w.rest.Issues.Create(ctx, org, name, &github.IssueRequest{Title: new("Debt")})).GetNumber()
	got(w.rest.Issues.Edit(ctx, org, name, number, &github.IssueRequest{Body: new("Owed")}))
	w.equal("issues", w.repo.Issues(), []standin.Issue{{Number: 2, Author: "tiergate[bot]", Title: "Debt", Body: "Owed"}})
	w.equal("pull requests are listed too", got(w.rest.Issues.ListByRepo(ctx, org, name, nil))[1].IsPullRequest(), true)
}

func TestFaultsAndTheLog(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	post := standin.Matching(http.MethodPost, "/reviews")
	w.server.Inject(standin.Fault{Match: post, Status: 500})
	w.server.Inject(standin.Fault{Match: post, Status: 502, After: true})
	w.server.Inject(standin.Fault{Match: post, Do: func() { must(w.pull.Approve("owner")) }})
	w.refused("before", 500, w.review())
	w.equal("reviews", len(w.pull.Reviews()), 0)
	w.refused("after", 502, w.review())
	w.ok(w.review())
	w.equal("the callback ran first", w.pull.Reviews()[1].Author, "owner")
	w.equal("requests, with the token's", len(w.server.Requests()), 4)
	w.equal("writes", len(w.server.Writes()), 3)
	w.equal("logged status", w.server.Writes()[1].Status, 502)
	w.server.ResetRequests()
	w.equal("requests after a reset", len(w.server.Requests()), 0)

	w.server.Inject(standin.Fault{Limit: standin.PrimaryLimit})
	_, primary := errors.AsType[*github.RateLimitError](w.review())
	w.equal("primary limit", primary, true)

	before := w.pull.Head()
	w.pull.Lag(1)
	w.getPull()
	head := must(w.pull.Push(standin.Commit{}))
	w.equal("lagging head", w.getPull().GetHead().GetSHA(), before)
	w.equal("head", w.getPull().GetHead().GetSHA(), head)
	w.repo.LagCommit(head, 1)
	w.refused("lagging commit", 404, errOf(w.rest.Repositories.CompareCommits(ctx, org, name, "main", head, nil)))
	w.ok(errOf(w.rest.Repositories.CompareCommits(ctx, org, name, "main", head, nil)))
}

func TestTheEightyFirstWriteOfAMinuteIsLimited(t *testing.T) {
	w := newWorld(t, func(o *standin.Options) { o.RateLimits, o.Events = true, nil })
	for range 80 {
		w.ok(w.review())
	}
	_, secondary := errors.AsType[*github.AbuseRateLimitError](w.review())
	w.equal("secondary limit", secondary, true)
}
