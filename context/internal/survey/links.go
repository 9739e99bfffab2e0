package survey

import (
	"maps"
	"slices"
)

// links resolves what the files that were read import and use. Whatever lies
// outside the tree is dropped.
func (p *project) links() []Link {
	packages, crates := p.goPackages(), p.crates()
	var links []Link
	for _, file := range slices.Sorted(maps.Keys(p.sources)) {
		src, targets := p.sources[file], map[string][]string{}
		switch kind, _ := parserFor(file); kind {
		case "go":
			targets = packages.resolve(file, src)
		case "python":
			for _, module := range src.Imports {
				targets[p.resolvePython(file, module)] = nil
			}
		case "script":
			for _, specifier := range src.Imports {
				targets[p.resolveScript(file, specifier)] = nil
			}
		case "rust":
			for _, item := range src.Imports {
				targets[p.resolveRust(file, item, crates)] = nil
			}
		}
		for _, to := range slices.Sorted(maps.Keys(targets)) {
			if to != "" && to != file {
				links = append(links, Link{From: file, To: to, Names: targets[to]})
			}
		}
	}
	return links
}
