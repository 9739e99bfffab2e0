package inventory

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/hide"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// isPattern reports whether a text is one line of an ignore file, and no comment.
func isPattern(line string) bool {
	return strings.TrimSpace(line) != "" && line[0] != '#' && !strings.ContainsAny(line, "\x00\n")
}

// patternsIn returns the patterns of an ignore file.
func patternsIn(content string) (patterns []string) {
	for line := range strings.SplitSeq(strings.TrimPrefix(content, "\ufeff"), "\n") {
		if line = strings.TrimSuffix(line, "\r"); isPattern(line) {
			patterns = append(patterns, line)
		}
	}
	return patterns
}

// Excludes returns the user's own patterns in info/exclude. Git's template has only comments.
func Excludes(repo *git.Repo) []string {
	content, _ := hide.UserText(repo) // git too goes on without one that it cannot read
	return patternsIn(content)
}

func readGlobalExcludes(repo *git.Repo, config git.Config) []string {
	data, _ := disk.ReadFile(config.UserFile(repo, "core.excludesfile", "ignore")) // many have none
	return patternsIn(string(data))
}

// matcher judges paths, of which a folder's ends in a slash, as one repository's git does.
type matcher struct{ fold bool }

func matcherOf(config git.Config) matcher { return matcher{config.Bool("core.ignorecase", false)} }

// hidden returns those of the paths that the patterns together ignore.
func (m matcher) hidden(paths []string, patterns ...string) (found []string) {
	list := rules.Parse(patterns, m.fold)
	for _, p := range paths {
		if name, isDir := strings.CutSuffix(p, "/"); list.Match(name, isDir) == rules.Exclude {
			found = append(found, p)
		}
	}
	return found
}

// touches reports whether a pattern, negated or not, matches one of the paths or a folder above it.
func (m matcher) touches(pattern string, paths []string) bool {
	list := rules.Parse([]string{pattern}, m.fold)
	return slices.ContainsFunc(paths, func(p string) bool {
		for name, isDir := strings.CutSuffix(p, "/"); name != "." && name != "/"; name, isDir = path.Dir(name), true {
			if list.MatchItself(name, isDir) != rules.Silent {
				return true
			}
		}
		return false
	})
}

func isNegated(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// GlobalExcludes returns the patterns of the user's global excludes file that ignore one of
// the paths, with the exceptions that follow them. The rest says nothing of this project.
func GlobalExcludes(repo *git.Repo, config git.Config, paths []string) (patterns []string) {
	if len(paths) == 0 {
		return nil
	}
	all, m := readGlobalExcludes(repo, config), matcherOf(config)
	paths = m.hidden(paths, all...)
	for _, pattern := range all {
		if isNegated(pattern) && len(patterns) > 0 || !isNegated(pattern) && m.touches(pattern, paths) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// Ignorer returns what tells whether the inventory's excludes, or those of a
// repository nested in one of its worktrees, ignore a file of that worktree.
func (inv Inventory) Ignorer(w Worktree, config git.Config) func(path string) bool {
	parse := func(of Inventory) rules.List {
		return rules.Parse(slices.Concat(of.GlobalExcludes, of.Excludes), matcherOf(config).fold)
	}
	outer, inner := parse(inv), lists.Map(w.Nested, func(n Nested) rules.List { return parse(n.Inventory) })
	return func(path string) bool {
		for i, n := range slices.Backward(w.Nested) {
			if name, within := strings.CutPrefix(path, n.Path+"/"); within {
				return inner[i].Match(name, false) == rules.Exclude
			}
		}
		return outer.Match(path, false) == rules.Exclude
	}
}

// Excludes names info/exclude if it has a pattern that is not stored. None matters where
// nothing is, nor one that names a secret file, which stays back wherever it is copied to.
func (l Lack) Excludes(isSecret func(path string) bool) []string {
	matters := func(pattern string) bool { return isNegated(pattern) || !isSecret(strings.TrimPrefix(pattern, "/")) }
	if len(l.stored.Worktrees) == 0 || !slices.ContainsFunc(without(l.have.Excludes, l.stored.Excludes), matters) {
		return nil
	}
	return []string{"info/exclude"}
}

// Excluded is what ApplyExcludes did.
type Excluded struct {
	Added  []string // patterns
	Left   []string // patterns that would have hidden work here, or uncovered what is ignored
	Hidden []string // the private files that git saw here until now
}

// ApplyExcludes adds to info/exclude the patterns of theirs that a repository lacks and has not dropped.
// In the given worktrees they change nothing of what git sees, except that they may hide
// the paths that are private there. Those stay ignored also where their pattern is left.
func ApplyExcludes(ctx context.Context, repo *git.Repo, theirs Inventory, dropped []string, worktrees []*git.Repo, private []string) (done Excluded, err error) {
	if len(theirs.Excludes)+len(theirs.GlobalExcludes) == 0 {
		return done, nil
	}
	config, err := repo.Config(ctx)
	if err != nil {
		return done, err
	}
	ours, m := Excludes(repo), matcherOf(config)
	news := newPatterns(without(theirs.GlobalExcludes, theirs.Excludes), readGlobalExcludes(repo, config))
	news = newPatterns(without(slices.Concat(news, theirs.Excludes), dropped), ours)
	refused := among(slices.Concat(theirs.GlobalExcludes, theirs.Excludes), dropped)
	exposed := without(m.hidden(private, refused...), m.hidden(private, ours...))
	if len(news)+len(exposed) == 0 {
		return done, nil
	}
	seen, ignored, err := untracked(ctx, worktrees, slices.ContainsFunc(news, isNegated))
	if err != nil {
		return done, err
	}
	anchored := lists.Map(private, hide.RuleFor)
	work := without(seen, m.hidden(seen, anchored...))
	if done.Added, done.Left = m.sift(news, work, ignored); len(done.Left) > 0 {
		for i, name := range private {
			bare := len(m.hidden([]string{name}, slices.Concat(ours, done.Added)...)) == 0
			unusedFolder := strings.HasSuffix(name, "/") && len(m.hidden(seen, anchored[i])) == 0
			if bare && (unusedFolder || len(m.hidden([]string{name}, done.Left...)) > 0) {
				done.Added = append(done.Added, anchored[i])
			}
		}
	}
	for _, rule := range without(lists.Map(exposed, hide.RuleFor), slices.Concat(dropped, done.Added)) {
		if len(m.hidden(seen, rule)) == 0 { // what is here, this user has uncovered
			done.Added = append(done.Added, rule)
		}
	}
	done.Hidden = m.hidden(seen, done.Added...)
	return done, hide.AddUserRules(ctx, repo, done.Added)
}

// newPatterns returns those that are not known, and each exception after one, which it would else overrule.
func newPatterns(patterns, known []string) (news []string) {
	have := lists.Set(known)
	for _, pattern := range patterns {
		if !have[pattern] || isNegated(pattern) && len(news) > 0 {
			news = append(news, pattern)
		}
	}
	return news
}

// DropExcludes takes out of info/exclude the patterns that theirs has dropped, where one hides files that
// have come as work and no others. It also returns those that stay, though they hide such files.
func DropExcludes(ctx context.Context, repo *git.Repo, theirs Inventory, worktrees []*git.Repo, came func(path string) bool) (gone, kept []string, err error) {
	ours := Excludes(repo)
	stale := slices.DeleteFunc(among(ours, theirs.DroppedExcludes), isNegated)
	if len(stale) == 0 {
		return nil, nil, nil
	}
	config, err := repo.Config(ctx)
	if err != nil {
		return nil, nil, err
	}
	_, ignored, err := untracked(ctx, worktrees, true)
	if err != nil {
		return nil, nil, err
	}
	for _, pattern := range stale {
		hidden := matcherOf(config).hidden(ignored, pattern)
		if all(hidden, came) && len(hidden) > 0 {
			gone = append(gone, pattern)
		} else if slices.ContainsFunc(hidden, came) {
			kept = append(kept, pattern)
		}
	}
	return gone, kept, hide.RemoveUserRules(ctx, repo, gone)
}

// sift parts the patterns that hide no work and uncover nothing ignored from the others.
func (m matcher) sift(patterns, work, ignored []string) (taken, left []string) {
	for i, pattern := range slices.Backward(patterns) {
		if isNegated(pattern) && m.touches(pattern, ignored) { // those before it would hide too much without it
			left, patterns = slices.Clone(patterns[:i+1]), patterns[i+1:]
			break
		}
	}
	atRisk := m.hidden(work, patterns...)
	for _, pattern := range patterns {
		if !isNegated(pattern) && m.touches(pattern, atRisk) {
			left = append(left, pattern)
		} else {
			taken = append(taken, pattern)
		}
	}
	return taken, left
}

// untracked lists the worktrees' untracked files that git sees and, if asked, those that it ignores.
func untracked(ctx context.Context, worktrees []*git.Repo, withIgnored bool) (seen, ignored []string, err error) {
	for _, tree := range worktrees {
		paths, err := tree.Index().Fields(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
		if seen = append(seen, paths...); err == nil && withIgnored {
			paths, err = tree.Index().Fields(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard", "--ignored")
			ignored = append(ignored, paths...)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return seen, ignored, nil
}

func among(all, wanted []string) []string { return without(all, without(all, wanted)) }

func without(all, unwanted []string) []string {
	set := lists.Set(unwanted)
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return set[s] })
}
