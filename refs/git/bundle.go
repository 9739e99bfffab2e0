package git

import (
	"context"
	"io"
	"os"
	"strings"
)

// IsBundle reports whether a regular file starts as a bundle does.
func IsBundle(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	head := make([]byte, len("# v2 git bundle\n"))
	_, _ = io.ReadFull(f, head)
	return string(head) == "# v2 git bundle\n" || string(head) == "# v3 git bundle\n"
}

// WriteBundle writes a bundle of the named refs with all that they reach, short
// of the commits in assumed, which its reader must have.
func (r *Repo) WriteBundle(ctx context.Context, w io.Writer, refs []string, assumed []ID) error {
	revisions := strings.Join(refs, "\n") + "\n"
	for _, id := range assumed {
		revisions += "^" + string(id) + "\n"
	}
	c := r.Online().command(ctx, "bundle", "create", "--quiet", "-", "--stdin").input([]byte(revisions))
	c.Stdout = w
	return c.run()
}

// ReadBundle stores a bundle's objects and returns its refs, without creating
// them. It fails unless all that they reach is then here.
func (r *Repo) ReadBundle(ctx context.Context, file string) ([]Ref, error) {
	out, err := r.command(ctx, "bundle", "unbundle", file).output()
	if err != nil {
		return nil, err
	}
	var (
		refs []Ref
		tips []ID
	)
	for line := range strings.Lines(string(out)) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		id, err := ParseID(hex)
		if err != nil {
			return nil, err
		}
		refs, tips = append(refs, Ref{Name: name, ID: id}), append(tips, id)
	}
	return refs, r.command(ctx, "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all").input(idLines(tips)).run()
}
