package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

const needsJWT, needsNothing = "jwt", "nothing"

// call is an authenticated API request. Its handler runs with the server's lock held.
type call struct {
	*http.Request
	s      *Server
	header http.Header
	token  *token
	repo   *Repo
	pull   *Pull
}

type reply struct {
	status int
	body   []byte
}

// refusal is an error as GitHub words it.
type refusal struct {
	status  int
	Message string   `json:"message"`
	Errors  []string `json:"errors,omitempty"`
	Docs    string   `json:"documentation_url"`
}

func (r *refusal) Error() string { return strings.Join(append([]string{r.Message}, r.Errors...), ": ") }

func refuse(status int, message string, details ...string) *refusal {
	return &refusal{status, message, details, "https://docs.github.com/rest"}
}

func notFound() error { return refuse(http.StatusNotFound, "Not Found") }

func invalid(format string, args ...any) error {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed", fmt.Sprintf(format, args...))
}

func answer[T any](status int, body T) reply {
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply{http.StatusInternalServerError, []byte(err.Error())}
	}
	return reply{status, encoded}
}

func ok[T any](body T) reply      { return answer(http.StatusOK, body) }
func created[T any](body T) reply { return answer(http.StatusCreated, body) }

func failed(err error) reply {
	r, isRefusal := errors.AsType[*refusal](err)
	if !isRefusal {
		r = refuse(http.StatusInternalServerError, err.Error())
	}
	return answer(r.status, r)
}

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // The writer is a buffer.
}

// endpoint guards a handler. needs is needsJWT, needsNothing, or alternatives as X-Accepted-GitHub-Permissions lists them.
func (s *Server) endpoint(needs string, handle func(*call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		c := &call{Request: r, s: s, header: w.Header()}
		if err := c.admit(needs); err != nil {
			failed(err).send(w)
			return
		}
		handle(c).send(w)
	}
}

func (c *call) admit(needs string) (err error) {
	switch version := c.Header.Get("X-GitHub-Api-Version"); {
	case c.UserAgent() == "":
		return refuse(http.StatusForbidden, "Request forbidden by administrative rules. Please make sure your request has a User-Agent header.")
	case version != "" && version != "2022-11-28" && version != "2026-03-10":
		return refuse(http.StatusBadRequest, "Unsupported 'X-GitHub-Api-Version' header: "+version)
	case c.Method != http.MethodGet && c.Header.Get("If-Match") != "":
		return refuse(http.StatusBadRequest, "Conditional request headers are not allowed in unsafe requests.")
	case needs == needsNothing:
		return nil
	case needs == needsJWT:
		return checkJWT(c.Request)
	}
	if c.token, err = c.s.authenticate(c.Request); err != nil {
		return err
	}
	if name := c.PathValue("repo"); name != "" {
		if c.repo = c.s.findRepo(c.PathValue("owner"), name); !c.token.reaches(c.repo) {
			return notFound()
		}
	}
	if err := c.require(needs); err != nil {
		return err
	}
	if c.PathValue("pull") != "" {
		if c.pull = c.repo.findPull(int(c.id("pull"))); c.pull == nil {
			return notFound()
		}
	}
	return nil
}

func (c *call) require(needs string) error {
	for alternative := range strings.SplitSeq(needs, "; ") {
		if permission, level, _ := strings.Cut(alternative, "="); allows(c.token.permissions, permission, level) {
			return nil
		}
	}
	c.header.Set("X-Accepted-GitHub-Permissions", needs)
	return refuse(http.StatusForbidden, "Resource not accessible by integration")
}

// id is 0, which names nothing, for a path segment that is no number.
func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return id
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) decode(into any) error {
	if err := json.NewDecoder(c.Body).Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return refuse(http.StatusBadRequest, "Problems parsing JSON", err.Error())
	}
	return nil
}

// text reads a request whose one field is a body that may not be blank.
func (c *call) text() (string, error) {
	var asked struct {
		Body string `json:"body"`
	}
	if err := c.decode(&asked); err != nil {
		return "", err
	}
	return asked.Body, checkComment(asked.Body)
}

func checkBody(body string) error {
	if utf8.RuneCountInString(body) > 65536 {
		return invalid("Body is too long (maximum is 65536 characters)")
	}
	return nil
}

func checkComment(body string) error {
	if strings.TrimSpace(body) == "" {
		return invalid("Body cannot be blank")
	}
	return checkBody(body)
}

func checkTitle(title string) error {
	if strings.TrimSpace(title) == "" || utf8.RuneCountInString(title) > 256 {
		return invalid("Title must have 1 to 256 characters")
	}
	return nil
}
