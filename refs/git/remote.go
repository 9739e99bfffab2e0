package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// ErrSilent reports a remote that was given up on because it said nothing.
var ErrSilent = errors.New("no answer")

// Remote is another repository, and how to talk to it.
type Remote struct {
	URL         string
	UploadPack  string // the programs to run there, when not git's own
	ReceivePack string
	Silence     time.Duration // how long it may say nothing; zero is for ever
	Prompt      bool          // whether git and ssh may ask for credentials
	Progress    io.Writer     // gets git's progress lines; may be nil
}

// talk runs a command that reaches rem, and ends it when it falls silent.
func (r *Repo) talk(ctx context.Context, rem Remote, args ...string) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	online := r.Online()
	if !rem.Prompt {
		online = online.With("GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
	}
	c := online.command(ctx, slices.Concat(frugal, args)...)
	meter := &meter{rest: &c.stderr, progress: rem.Progress, alive: func() {}}
	if rem.Silence > 0 {
		timer := time.AfterFunc(rem.Silence, func() { cancel(fmt.Errorf("%w for %s", ErrSilent, rem.Silence)) })
		defer timer.Stop()
		meter.alive = func() { timer.Reset(rem.Silence) }
	}
	c.Stderr = meter
	if !rem.Prompt {
		c.stopWithChildren()
	}
	return c.output()
}

func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name + "=" + value}
}

// ListRemote returns all the refs that rem shows.
func (r *Repo) ListRemote(ctx context.Context, rem Remote) (map[string]ID, error) {
	out, err := r.talk(ctx, rem, slices.Concat([]string{"ls-remote", "--refs"}, option("--upload-pack", rem.UploadPack), []string{"--", rem.URL})...)
	if err != nil {
		return nil, err
	}
	refs := map[string]ID{}
	for line := range strings.Lines(string(out)) {
		hex, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if id, err := ParseID(hex); err == nil {
			refs[name] = id
		}
	}
	return refs, nil
}

var fetchQuietly = []string{
	"-c", "fetch.writeCommitGraph=false", "-c", "fetch.bundleURI=",
	"fetch", "--progress", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
}

// Fetch gets the commits that refs of rem point at, with their history, and
// moves no ref here. Known are commits that are here under no ref and that rem
// is likely to have, so that what they hold is not sent again.
func (r *Repo) Fetch(ctx context.Context, rem Remote, commits, known []ID) error {
	args := slices.Concat(fetchQuietly, option("--upload-pack", rem.UploadPack))
	if len(known) > 0 {
		args = append(args, "--negotiation-tip=refs/*")
	}
	for _, id := range known {
		args = append(args, "--negotiation-tip="+string(id))
	}
	args = append(args, "--", rem.URL)
	for batch := range slices.Chunk(commits, MaxRefs) {
		wants := slices.Clone(args)
		for _, id := range batch {
			wants = append(wants, string(id))
		}
		if _, err := r.talk(ctx, rem, wants...); err != nil {
			return err
		}
	}
	return nil
}

// FetchBranches updates the remote-tracking branches of the remote that rem.URL
// names. Unless since is zero, a shallow clone's history then reaches back to it.
func (r *Repo) FetchBranches(ctx context.Context, rem Remote, since time.Time) error {
	args := slices.Clone(fetchQuietly)
	if !since.IsZero() {
		args = append(args, fmt.Sprintf("--shallow-since=@%d", since.Unix()))
	}
	_, err := r.talk(ctx, rem, append(args, "--", rem.URL)...)
	return err
}

// MaxRefs is how many refs fit on a command line on every system.
const MaxRefs = 100

// Refusal is a push that reached the remote, which would not take some refs.
type Refusal struct {
	Refs   []string // those that stayed as they were
	Reason string   // in the remote's words
	Stale  bool     // a ref was not where it was expected
	Unfit  bool     // the objects are too large together, or of another hash than the remote's
}

func (e *Refusal) Error() string { return "refused: " + e.Reason }

// Push moves refs of rem, each provided that it is still at its Old id; where
// rem can, all of them or none. When rem says no, the error is a *Refusal.
func (r *Repo) Push(ctx context.Context, rem Remote, updates ...RefUpdate) error {
	if len(updates) == 0 {
		return nil
	}
	args := append([]string{
		"-c", "push.negotiate=false", "-c", "push.useForceIfIncludes=false",
		"push", "--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
	}, option("--receive-pack", rem.ReceivePack)...)
	specs := []string{"--", rem.URL}
	for _, u := range updates {
		spec := string(u.New) + ":" + u.Name
		if u.Force {
			spec = "+" + spec
		} else {
			args = append(args, "--force-with-lease="+u.Name+":"+string(u.Old))
		}
		specs = append(specs, spec)
	}
	out, err := r.talk(ctx, rem, slices.Concat(args, []string{"--atomic"}, specs)...)
	failure, failed := errors.AsType[*Error](err)
	if failed && strings.Contains(failure.Stderr, "does not support --atomic") {
		out, err = r.talk(ctx, rem, slices.Concat(args, specs)...)
		failure, failed = errors.AsType[*Error](err)
	}
	if !failed {
		return err
	}
	refusal := readRefusal(string(out), failure.Stderr)
	switch said := failure.Stderr; {
	case strings.Contains(said, "pack exceeds maximum allowed size"), strings.Contains(said, "HTTP 413"):
		refusal.Reason, refusal.Unfit = "the push is larger than the remote allows", true
	case strings.Contains(said, "hash algorithm"), strings.Contains(said, "unexpected capabilities^{}"): // the latter from an empty one
		refusal.Reason, refusal.Unfit = "the remote has another object format", true
	case len(refusal.Refs) == 0:
		return err
	}
	return refusal
}

func readRefusal(porcelain, stderr string) *Refusal {
	var refusal Refusal
	var reasons []string
	add := func(reason string) {
		if reason != "" && len(reasons) < 4 && !slices.Contains(reasons, reason) && !strings.HasPrefix(reason, "atomic ") {
			reasons = append(reasons, reason)
		}
	}
	for line := range strings.Lines(porcelain) {
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) == 3 && f[0] == "!" {
			_, name, _ := strings.Cut(f[1], ":")
			_, reason, _ := strings.Cut(f[2], "(")
			reason = strings.TrimSuffix(reason, ")")
			refusal.Refs = append(refusal.Refs, name)
			refusal.Stale = refusal.Stale || reason == "stale info"
			add(reason)
		}
	}
	for line := range strings.Lines(stderr) {
		if said, ok := strings.CutPrefix(line, "remote: "); ok && !strings.Contains(said, "hook declined to update") {
			add(strings.TrimSpace(said))
		}
	}
	refusal.Reason = strings.Join(reasons, "; ")
	return &refusal
}
