package standin

import (
	"cmp"
	"encoding/base64"
	"path"
	"strconv"
	"strings"

	"github.com/google/go-github/v66/github"
)

// getContents serves a file or a folder as JSON. It does not follow symbolic links.
func getContents(c *call) reply {
	const mostEntries, mostBytes = 1000, 1 << 20
	r, name := c.repo, c.PathValue("path")
	sha, err := r.visible(cmp.Or(c.query("ref"), r.defaultBranch))
	if err != nil {
		return failed(notFound())
	}
	git := func(args ...string) (string, error) {
		return unlocked(c.s, func() (string, error) { return r.store.run(nil, append([]string{"--literal-pathspecs"}, args...)...) })
	}
	listing, err := git("ls-tree", "-z", "--long", sha, "--", cmp.Or(name, "."))
	if err != nil || listing == "" {
		return failed(notFound())
	}
	if name == "" {
		return ok(readEntries(listing))
	}
	entry := readEntries(listing)[0]
	switch {
	case entry.GetType() == "dir":
		if listing, err = git("ls-tree", "-z", "--long", sha, "--", name+"/"); err != nil {
			return failed(err)
		}
		entries := readEntries(listing)
		return ok(entries[:min(len(entries), mostEntries)])
	case entry.GetSize() > mostBytes:
		entry.Encoding, entry.Content = new("none"), new("")
	case entry.GetType() == "file":
		content, err := git("cat-file", "blob", entry.GetSHA())
		if err != nil {
			return failed(err)
		}
		entry.Encoding, entry.Content = new("base64"), new(base64.StdEncoding.EncodeToString([]byte(content))+"\n")
	}
	return ok(entry)
}

func readEntries(listing string) (entries []*github.RepositoryContent) {
	kinds := map[string]string{"040000": "dir", "120000": "symlink", "160000": "submodule"}
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		size, _ := strconv.Atoi(fields[3]) // a folder's is "-"
		entries = append(entries, &github.RepositoryContent{
			Type: new(cmp.Or(kinds[fields[0]], "file")), Name: new(path.Base(name)), Path: &name, SHA: &fields[2], Size: &size,
		})
	}
	return entries
}
