package survey

import (
	"path"
	"strings"
)

// parsePython lists imported modules. "from a import b" gives "a.b", since b
// may be a module; resolvePython falls back to "a".
func parsePython(content string) (s source) {
	statement, quoted := "", false
	for line := range strings.Lines(content) {
		if (strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1 {
			quoted = !quoted
			continue
		}
		s.Main = s.Main || strings.HasPrefix(line, "if __name__") && strings.Contains(line, "__main__")
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if quoted || statement == "" && !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			continue
		}
		statement += strings.TrimSuffix(line, `\`) + " "
		open := strings.HasSuffix(line, `\`) || strings.Contains(statement, "(") && !strings.Contains(line, ")")
		if open && len(statement) < 4096 {
			continue
		}
		s.Imports, statement = append(s.Imports, pythonModules(statement)...), ""
	}
	return s
}

func pythonModules(statement string) (modules []string) {
	statement, _, _ = strings.Cut(statement, ";")
	from, names, _ := strings.Cut(" "+strings.NewReplacer("(", " ", ")", " ").Replace(statement), " import ")
	from = strings.TrimSpace(strings.TrimPrefix(from, " from "))
	if from != "" && !strings.HasSuffix(from, ".") {
		from += "."
	}
	for name := range strings.SplitSeq(names, ",") {
		if words := strings.Fields(name); len(words) > 0 {
			modules = append(modules, from+words[0])
		}
	}
	return modules
}

func (p *project) resolvePython(file, module string) string {
	name := strings.TrimLeft(module, ".")
	dirs := ancestors(file)
	var roots []string
	if up := len(module) - len(name); up > len(dirs) {
		return ""
	} else if up > 0 {
		roots = dirs[up-1 : up]
	} else {
		// An absolute import starts from a folder that is not itself a package.
		for _, dir := range dirs {
			if dir == "." || !p.has(path.Join(dir, "__init__.py")) {
				roots = append(roots, dir, path.Join(dir, "src"))
			}
		}
	}
	whole := strings.ReplaceAll(name, ".", "/")
	for _, root := range roots {
		for _, within := range []string{whole, path.Dir(whole)} {
			at := path.Join(root, within)
			if found := p.first(at+".py", path.Join(at, "__init__.py")); found != "" && (within != "." || name != module) {
				return found
			}
		}
	}
	return ""
}
