package imports

import (
	"cmp"
	"path"
	"strings"

	"github.com/tiergate/tiergate/reviewer/checks/source"
)

// pythonImports reads import statements wherever they stand: in a function, or after a ";" or ":".
func pythonImports(f *source.File) (found []Import) {
	text := f.Blank(source.Comment|source.String|source.Quote, 0)
	// checking is the indentation of the `if TYPE_CHECKING:` that the line is under, or -1.
	checking := -1
	for at, resume := 0, 0; at < len(text); {
		line, _, _ := strings.Cut(text[at:], "\n")
		body := strings.TrimLeft(line, " \t")
		indent := len(line) - len(body)
		if at >= resume && trimEnd(body) != "" {
			if indent <= checking {
				checking = -1
			}
			if strings.HasPrefix(strings.Replace(body, "typing.", "", 1), "if TYPE_CHECKING:") {
				checking = indent
			}
		}
		for start := max(at, resume); start < at+len(line); {
			var imports []Import
			imports, start = pythonStatement(text, start, checking >= 0)
			found, resume = append(found, imports...), start
			n := strings.IndexAny(text[min(start, at+len(line)):at+len(line)], ";:\r")
			if n < 0 {
				break
			}
			start += n + 1
		}
		at += len(line) + 1
	}
	return found
}

// pythonStatement reads the import at start, if there is one, and says where it ends.
func pythonStatement(text string, start int, typesOnly bool) (found []Import, end int) {
	for start < len(text) && text[start] != '\n' && source.IsSpace(text[start]) {
		start++
	}
	opens := func(keyword string) bool {
		rest, ok := strings.CutPrefix(text[start:], keyword)
		return ok && rest != "" && !source.IsWord(rest[0])
	}
	if !opens("import") && !opens("from") {
		return nil, start
	}
	inBrackets := false
	for end = start; end < len(text); end++ {
		c := text[end]
		inBrackets = c == '(' || inBrackets && c != ')'
		if c == ';' || (c == '\n' || c == '\r') && !inBrackets && text[end-1] != '\\' {
			break
		}
	}
	words := strings.FieldsFunc(pythonPunctuation.Replace(text[start:end]), func(r rune) bool { return r <= ' ' })
	var from, name string
	listing, aliased := false, false
	for _, word := range append(words, ",") {
		switch {
		case word == "import":
			listing = true
		case !listing && word != "from":
			from += word
		case !listing:
		case word == ",":
			if name != "" {
				one := Import{Name: cmp.Or(from, name), Start: start, End: end, TypesOnly: typesOnly}
				if from != "" {
					one.member = name
				}
				found = append(found, one)
			}
			name, aliased = "", false
		case word == "as":
			aliased = true
		case !aliased:
			name += word
		}
	}
	return found, end
}

var pythonPunctuation = strings.NewReplacer("(", " ", ")", " ", "\\", " ", ",", " , ", ".", " . ", "*", " * ")

func (l *Layout) python(importer string, i Import) string {
	name := strings.TrimLeft(i.Name, ".")
	module := strings.ReplaceAll(name, ".", "/")
	within := func(root string) string {
		base := path.Join(root, module)
		if i.member != "" {
			if found := l.pythonModule(path.Join(base, i.member)); found != "" {
				return found
			}
		}
		return l.pythonModule(base)
	}
	if dots := len(i.Name) - len(name); dots > 0 {
		root := path.Join(path.Dir(importer), strings.Repeat("../", dots-1))
		return cmp.Or(within(root), path.Join(root, cmp.Or(module, i.member))+".py")
	}
	// A folder inside a package is no root, or `import logging` would find a neighbour.
	var roots []string
	for dir := range ancestors(importer) {
		if !l.files[path.Join(dir, "__init__.py")] || dir == "." {
			roots = append(roots, dir, path.Join(dir, "src"))
		}
	}
	roots = append(roots, l.pythonRoots...)
	top, _, nested := strings.Cut(module, "/")
	for _, root := range roots {
		if found := within(root); found != "" {
			return found
		}
	}
	for _, root := range roots {
		if nested && l.files[path.Join(root, top, "__init__.py")] {
			return path.Join(root, module) + ".py"
		}
	}
	return ""
}

func (l *Layout) pythonModule(base string) string {
	if found := l.firstFile(base+".py", base+".pyi", path.Join(base, "__init__.py")); found != "" || !l.pythonFolders[base] {
		return found
	}
	return path.Join(base, "__init__.py")
}
