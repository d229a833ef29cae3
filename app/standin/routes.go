package standin

import (
	"net/http"
	"strings"
)

const repoPath = "/repos/{owner}/{repo}"

func (s *Server) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	prefix := strings.TrimPrefix(s.APIURL(), s.url)
	add := func(method, path, needs string, handle func(*call) reply) {
		mux.Handle(method+" "+prefix+path, s.endpoint(needs, handle))
	}
	get := func(path, needs string, handle func(*call) reply) { add(http.MethodGet, path, needs, handle) }
	post := func(path, needs string, handle func(*call) reply) { add(http.MethodPost, path, needs, handle) }
	patch := func(path, needs string, handle func(*call) reply) { add(http.MethodPatch, path, needs, handle) }

	get("/app", needsJWT, getApp)
	get("/app/hook/config", needsJWT, getHookConfig)
	patch("/app/hook/config", needsJWT, updateHookConfig)
	get("/app/hook/deliveries", needsJWT, listDeliveries)
	post("/app-manifests/{code}/conversions", needsNothing, convertManifest)
	get("/app/installations", needsJWT, listInstallations)
	get("/app/installations/{id}", needsJWT, getInstallation)
	post("/app/installations/{id}/access_tokens", needsJWT, createToken)
	get(repoPath+"/installation", needsJWT, getRepoInstallation)
	get("/installation/repositories", "metadata=read", listInstallationRepos)
	get("/orgs/{org}/teams/{team}/memberships/{user}", "members=read", getTeamMembership)

	get(repoPath, "metadata=read", func(c *call) reply { return ok(c.repo.json()) })
	get(repoPath+"/collaborators/{user}/permission", "metadata=read", getPermission)
	get(repoPath+"/rules/branches/{branch...}", "metadata=read", listBranchRules)
	get(repoPath+"/branches/{branch...}", "contents=read", getBranch)
	get(repoPath+"/branches/{branch}/protection", "administration=read", func(*call) reply { return failed(notFound()) })
	get(repoPath+"/contents", "contents=read", getContents)
	get(repoPath+"/contents/{path...}", "contents=read", getContents)
	get(repoPath+"/compare/{spec...}", "contents=read", compare)
	get(repoPath+"/git/ref/{ref...}", "contents=read", getRef)
	get(repoPath+"/git/matching-refs/{prefix...}", "contents=read", listMatchingRefs)
	get(repoPath+"/commits/{rest...}", "metadata=read", listForCommit)

	const readPulls, writePulls = "pull_requests=read", "pull_requests=write"
	get(repoPath+"/pulls", readPulls, listPulls)
	post(repoPath+"/pulls", writePulls, createPull)
	get(repoPath+"/pulls/{pull}", readPulls, getPull)
	patch(repoPath+"/pulls/{pull}", writePulls, updatePull)
	get(repoPath+"/pulls/{pull}/reviews", readPulls, listReviews)
	post(repoPath+"/pulls/{pull}/reviews", writePulls, createReview)
	get(repoPath+"/pulls/{pull}/comments", readPulls, listReviewComments)
	post(repoPath+"/pulls/{pull}/comments", writePulls, createReply)
	post(repoPath+"/pulls/{pull}/comments/{id}/replies", writePulls, createReply)
	patch(repoPath+"/pulls/comments/{id}", writePulls, updateReviewComment)
	get(repoPath+"/pulls/comments/{id}/reactions", readPulls, listReactions)

	get(repoPath+"/issues", "issues=read", listIssues)
	post(repoPath+"/issues", "issues=write", createIssue)
	patch(repoPath+"/issues/{number}", "issues=write", updateIssue)
	// Which permission a comment needs depends on whether the number is a pull request's.
	get(repoPath+"/issues/{number}/comments", "issues=read; pull_requests=read", listComments)
	post(repoPath+"/issues/{number}/comments", "metadata=read", createComment)
	patch(repoPath+"/issues/comments/{id}", "metadata=read", updateComment)

	post(repoPath+"/check-runs", "checks=write", createCheckRun)
	patch(repoPath+"/check-runs/{id}", "checks=write", updateCheckRun)
	get(repoPath+"/check-runs/{id}/annotations", "checks=read", listAnnotations)

	mux.Handle("POST "+strings.TrimPrefix(s.GraphQLURL(), s.url), s.endpoint("metadata=read", runGraphQL))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { failed(notFound()).send(w) })
	return mux
}

// listForCommit routes by the path's end, because the ref before it may hold slashes.
func listForCommit(c *call) reply {
	rest := c.PathValue("rest")
	cut := strings.LastIndex(rest, "/")
	needs, list := "statuses=read", listStatuses
	switch rest[cut+1:] {
	case "check-runs":
		needs, list = "checks=read", listCheckRuns
	case "status":
		list = getCombinedStatus
	case "statuses":
	default:
		return failed(notFound())
	}
	if err := c.require(needs); err != nil {
		return failed(err)
	}
	sha, err := c.repo.visible(rest[:max(cut, 0)])
	if err != nil {
		return failed(noCommit(err, rest[:max(cut, 0)]))
	}
	return list(c, sha)
}
