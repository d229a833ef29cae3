package standin

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"slices"
)

const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
)

func (s *Server) serveGit(w http.ResponseWriter, request *http.Request, owner, name, rest string, body []byte) {
	service := rest
	if rest == "info/refs" {
		service = request.URL.Query().Get("service")
	}
	r, refused := s.admitGit(request, owner, name, service)
	if refused != nil {
		if refused.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		}
		http.Error(w, refused.Message, refused.status)
		return
	}
	if rest == uploadPack {
		if sha := r.laggingWant(request, body); sha != "" {
			message := "ERR upload-pack: not our ref " + sha
			w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
			fmt.Fprintf(w, "%04x%s", len(message)+4, message)
			return
		}
	}
	if rest == receivePack {
		r.turn.Lock()
		defer r.turn.Unlock()
	}
	backend := cgi.Handler{
		Path: s.git, Args: []string{"http-backend"}, Dir: r.store.dir, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: append(gitEnvironment(), "GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT="+r.store.dir, "PATH_INFO=/"+rest,
			"GIT_PROTOCOL="+request.Header.Get("Git-Protocol")),
	}
	backend.ServeHTTP(w, request)
	if rest == receivePack {
		if err := r.announcePush(); err != nil {
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprintln(w, err)
		}
	}
}

func (s *Server) admitGit(request *http.Request, owner, name, service string) (*Repo, *refusal) {
	defer s.lock()()
	user, secret, _ := request.BasicAuth()
	t, r := s.validToken(secret), s.findRepo(owner, name)
	switch {
	case t == nil || user != "x-access-token":
		return nil, refuse(http.StatusUnauthorized, "Invalid username or token.")
	case !t.reaches(r):
		return nil, refuse(http.StatusNotFound, "Repository not found.")
	case service != uploadPack && service != receivePack:
		return nil, refuse(http.StatusForbidden, "Only git's smart protocol is served.")
	case !allows(t.permissions, "contents", levelRead), service == receivePack && !allows(t.permissions, "contents", levelWrite):
		return nil, refuse(http.StatusForbidden, "Write access to repository not granted.")
	}
	return r, nil
}

func (r *Repo) laggingWant(request *http.Request, body []byte) string {
	if request.Header.Get("Content-Encoding") == "gzip" {
		// git itself will refuse a body that does not unpack.
		if unpacked, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			body, _ = io.ReadAll(io.LimitReader(unpacked, 10<<20))
		}
	}
	defer r.s.lock()()
	for sha := range r.unseen {
		if bytes.Contains(body, []byte("want "+sha)) && r.lags(sha) {
			return sha
		}
	}
	return ""
}

// announcePush catches up with what the App pushed through git. The caller has the turn.
func (r *Repo) announcePush() error {
	tips, err := r.store.branches()
	if err != nil {
		return err
	}
	defer r.s.lock()()
	// Deletions go first, since a deleted branch may have stood in the way of a new one.
	gone := where(slices.Sorted(maps.Keys(r.branches)), func(branch string) bool { return tips[branch] == "" })
	for _, branch := range append(gone, slices.Sorted(maps.Keys(tips))...) {
		if err := r.push(appLogin, branch, tips[branch]); err != nil {
			return err
		}
	}
	return nil
}
