package standin

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

var pageTemplate = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"css":      func() template.CSS { return template.CSS(pageCSS) },
		"markdown": func(text string) template.HTML { return markdown(text, nil) },
		"short":    func(sha string) string { return sha[:min(7, len(sha))] },
	}).Parse(pageHTML)
})

// pageView shows a pull request, a file, or check runs alone.
type pageView struct {
	Repo, Title string
	Pull        *PullSnapshot
	Posts       []postView
	Checks      []CheckRun
	Commit      string
	Lines       []diffLine
}

type postView struct {
	Comment
	Anchor, Did, Commit string
	Text                string
	Replaced            []string
	Threads             []threadView
}

// HTML is rendered by the template, once the server's lock is released.
func (p postView) HTML() template.HTML { return markdown(p.Text, p.Replaced) }

type threadView struct {
	Path               string
	Resolved, Outdated bool
	Lines              []diffLine
	Posts              []postView
}

// servePage asks for no login, even for a private repository: the server listens on loopback alone.
func (s *Server) servePage(w http.ResponseWriter, request *http.Request, owner, name, rest string) {
	view := s.view(owner, name, rest)
	if view == nil || request.Method != http.MethodGet {
		http.Error(w, "The stand-in GitHub has pages only for pull requests, check runs and files.", http.StatusNotFound)
		return
	}
	var out bytes.Buffer
	parsed, err := pageTemplate()
	if err == nil {
		err = parsed.Execute(&out, view)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	_, _ = out.WriteTo(w) // A browser that has left needs no answer.
}

func (s *Server) view(owner, name, rest string) *pageView {
	s.mu.Lock()
	r := s.findRepo(owner, name)
	s.mu.Unlock()
	if r == nil {
		return nil
	}
	kind, rest, _ := strings.Cut(rest, "/")
	if kind == "blob" {
		return r.fileView(rest)
	}
	defer s.lock()()
	id, _ := strconv.ParseInt(rest, 10, 64)
	if p := r.findPull(int(id)); p != nil && kind == "pull" {
		return p.view()
	}
	if run := r.findRun(id); run != nil && kind == "runs" {
		return &pageView{Repo: r.FullName(), Title: run.Name, Commit: run.SHA, Checks: []CheckRun{run.snapshot()}}
	}
	return nil
}

func (r *Repo) fileView(rest string) *pageView {
	revision, path, _ := strings.Cut(rest, "/")
	content, err := r.ReadFile(revision, path)
	if err != nil {
		return nil
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		content = []byte("(a binary file)")
	}
	view := &pageView{Repo: r.FullName(), Title: path, Commit: revision}
	for line := range strings.Lines(string(content)) {
		view.Lines = append(view.Lines, diffLine{New: len(view.Lines) + 1, Text: strings.TrimRight(line, "\r\n")})
	}
	return view
}

func (p *Pull) view() *pageView {
	opening := postView{Comment: Comment{Author: p.author.login, Created: p.created}, Anchor: "body", Did: "opened this pull request", Text: p.state.body}
	view := &pageView{
		Repo: p.repo.FullName(), Title: p.state.title, Pull: new(p.snapshot()), Commit: p.state.head,
		Posts: []postView{opening}, Checks: each(p.repo.latestRuns(p.state.head), (*CheckRun).snapshot),
	}
	for _, n := range p.repo.notes {
		if n.number != p.number || n.kind == reviewComment || n.pending() || n.wrapsReply() {
			continue
		}
		post := n.view()
		post.Threads = each(where(p.threads, func(t *thread) bool { return t.review == n }), (*thread).view)
		view.Posts = append(view.Posts, post)
	}
	return view
}

func (n *note) view() postView {
	post := postView{Comment: n.snapshot(), Anchor: n.anchor(), Commit: n.commit, Text: n.body, Did: "commented"}
	if n.kind == reviewSummary {
		post.Did = "reviewed"
	}
	return post
}

func (t *thread) view() threadView {
	marked := where(t.lines, func(line diffLine) bool { return line.Marked })
	replaced := each(where(marked, func(line diffLine) bool { return line.New != 0 }), func(line diffLine) string { return line.Text })
	return threadView{
		Path: t.Path, Resolved: t.resolved, Outdated: t.outdated, Lines: t.lines[max(0, len(t.lines)-len(marked)-3):],
		Posts: each(t.comments, func(n *note) postView {
			post := n.view()
			post.Replaced = replaced
			return post
		}),
	}
}
