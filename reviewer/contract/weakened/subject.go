package weakened

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tiergate/tiergate/reviewer/git"
)

var declaring = []string{"func", "def", "fn", "function", "class", "struct", "enum", "trait", "interface", "type", "module"}

// retiredNames returns the names and messages that the change takes out of the product. A test
// that uses one went along with its subject.
func retiredNames(files []*file) vocabulary {
	retired, declared := vocabulary{}, vocabulary{}
	for _, f := range files {
		s := f.before
		if s.lang == nil || s.testing || len(s.edited) == 0 {
			continue
		}
		src := s.listing()
		for _, lines := range s.edited {
			previous := ""
			for at, token := range src.tokens(src.bytes(lines)) {
				declares := slices.Contains(declaring, previous) && len(token) > 3
				if (declares || distinctive(token)) && s.isProduct(at) {
					retired[token], declared[token] = true, declares || declared[token]
				}
				previous = token
			}
		}
	}
	for _, f := range files {
		if s := f.after; s.lang != nil && len(retired) > 0 {
			for at, token := range s.listing().tokens(s.listing().all()) {
				// A name that the product only used may be a library's. It is, if tests go on using it.
				if retired[token] && (!declared[token] || s.isProduct(at)) {
					delete(retired, token)
				}
			}
		}
	}
	return retired
}

// distinctive reports whether a token is made of several words, and so unlikely to recur by chance.
func distinctive(token string) bool {
	return len(token) >= 6 && (strings.ContainsAny(strings.Trim(token, "_"), "_ -/") || strings.ContainsFunc(token[1:], unicode.IsUpper))
}

// project is the folder whose code a file tests or configures: the one above any test folders.
func project(name string) string {
	folders := strings.Split(name, "/")
	folders = folders[:len(folders)-1]
	if i := slices.IndexFunc(folders, func(f string) bool { return slices.Contains(testFolders, f) }); i >= 0 {
		folders = folders[:i]
	}
	return path.Join(folders...)
}

// namesake is a product file that a test file is named after.
type namesake struct {
	lang             *language
	project, subject string
}

// survey knows where a set of paths has product code.
type survey struct {
	// namesakes and folders list each file under every folder above it.
	namesakes map[namesake]bool
	folders   map[string]bool
}

func newSurvey(paths []string) survey {
	s := survey{map[namesake]bool{}, map[string]bool{}}
	for _, name := range paths {
		r := roleOf(name)
		if r.lang == nil || r.testing {
			continue
		}
		for name != "" {
			name = name[:max(0, strings.LastIndexByte(name, '/'))]
			s.namesakes[namesake{r.lang, name, r.subject}], s.folders[name] = true, true
		}
	}
	return s
}

func pathsOf(files []*git.File, that func(*git.File) bool) []string {
	var paths []string
	for _, f := range files {
		if that(f) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func isEdited(f *git.File) bool { return !f.Added() && len(f.Edits) > 0 }

// subjectChanged reports whether the change edits the code that a test file is named after.
func (c *comparison) subjectChanged(s *side) bool {
	return s.testing && c.edited().namesakes[namesake{s.lang, project(s.path), s.subject}]
}

// wentWithSubject reports whether a file was deleted along with the code that it is named after,
// or along with all the code of its project.
func (c *comparison) wentWithSubject(f *file) (bool, error) {
	if !f.Deleted() {
		return false, nil
	}
	folder := project(f.Path)
	if c.deleted().namesakes[namesake{f.before.lang, folder, f.before.subject}] {
		return true, nil
	}
	if !c.deleted().folders[folder] {
		return false, nil
	}
	staying, err := c.staying()
	return !staying.folders[folder], err
}
