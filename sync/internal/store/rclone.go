package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// rclone is a store on anything that the rclone program reaches.
type rclone struct {
	remote string // "<remote>:<path>"
	env    Env
}

func openRclone(spec string, env Env) (Store, error) {
	remote, ok := strings.CutPrefix(spec, "rclone:")
	if !ok {
		return nil, nil
	}
	if !strings.Contains(strings.TrimPrefix(remote, ":"), ":") || strings.HasPrefix(remote, "-") {
		return nil, advice.With(fmt.Errorf("'%s' names no rclone remote", Redact(spec)),
			"write it as rclone:<remote>:<path>; 'rclone listremotes' shows your remotes")
	}
	return &rclone{remote: strings.TrimRight(remote, "/"), env: env}, nil
}

func (r *rclone) Place() Place {
	place := Place{Kind: "rclone", Spec: "rclone:" + r.remote, Address: "rclone:" + r.remote}
	if dir, ok := strings.CutPrefix(r.remote, ":local:"); ok && filepath.IsAbs(dir) {
		place.Path = disk.RealPath(dir)
	}
	return place
}

func (r *rclone) path(name string) string {
	if strings.HasSuffix(r.remote, ":") {
		return r.remote + path.Join(top, name)
	}
	return r.remote + "/" + path.Join(top, name)
}

// dir is path for a folder. The slash spares rclone a request to see if it is a file.
func (r *rclone) dir(folder string) string { return r.path(folder) + "/" }

// rcloneError is rclone ending with a failure.
type rcloneError struct {
	code int
	said string
}

func (e *rcloneError) Error() string { return "rclone: " + e.said }

func notFound(err error) bool {
	e, ok := errors.AsType[*rcloneError](err)
	return ok && (e.code == 3 || e.code == 4)
}

// runRclone runs rclone to its end and returns what it printed.
func runRclone(ctx context.Context, stdin []string, args ...string) ([]byte, error) {
	c := exec.CommandContext(ctx, "rclone", append([]string{"--ask-password=false", "--use-json-log"}, args...)...)
	var stderr bytes.Buffer
	c.Stdin, c.Stderr, c.WaitDelay = strings.NewReader(strings.Join(stdin, "\n")), &stderr, time.Second
	out, err := c.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("rclone: %w", context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return nil, advice.With(errors.New("cannot find the rclone program"),
			"install it with 'brew install rclone', 'apt install rclone' or 'winget install Rclone.Rclone', or see https://rclone.org/install/")
	case failed:
		err = &rcloneError{exit.ExitCode(), lastComplaint(stderr.String(), exit)}
		if strings.Contains(err.Error(), "didn't find section in config file") {
			err = advice.With(err, "'rclone listremotes' shows your remotes, and 'rclone config' adds one")
		}
		return nil, err
	}
	return out, err
}

func lastComplaint(log string, exit error) string {
	said := exit.Error()
	for line := range strings.Lines(log) {
		var entry struct {
			Msg string `json:"msg"`
		}
		if json.Unmarshal([]byte(line), &entry) != nil {
			entry.Msg = line
		}
		if msg := strings.TrimSpace(entry.Msg); msg != "" {
			said = msg
		}
	}
	return said
}

// transfer runs a command that takes as long as its data needs.
func (r *rclone) transfer(ctx context.Context, stdin []string, args ...string) ([]byte, error) {
	silence := r.env.Silence.String()
	return runRclone(ctx, stdin, append([]string{"--retries=1", "--low-level-retries=3", "--timeout=" + silence, "--contimeout=" + silence}, args...)...)
}

// query runs a command that should answer at once.
func (r *rclone) query(ctx context.Context, args ...string) ([]byte, error) {
	if r.env.Silence > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.env.Silence, fmt.Errorf("%w for %s", git.ErrSilent, r.env.Silence))
		defer cancel()
	}
	return r.transfer(ctx, nil, args...)
}

func (r *rclone) Create(ctx context.Context) error {
	_, err := r.query(ctx, "mkdir", r.path(""))
	return err
}

func (r *rclone) List(ctx context.Context, folder string) (map[string]string, error) {
	args := []string{"lsjson", "--files-only", "--no-mimetype", "--use-server-modtime", r.dir(folder)}
	if folder == "" {
		args = append(args, "--recursive", "--max-depth=2")
	}
	out, err := r.query(ctx, args...)
	if notFound(err) {
		return map[string]string{}, nil
	}
	if err != nil {
		return nil, err
	}
	var entries []struct {
		Path    string `json:"Path"`
		Size    int64  `json:"Size"`
		ModTime string `json:"ModTime"`
	}
	if err := json.Unmarshal(out, &entries); err != nil {
		return nil, fmt.Errorf("cannot read rclone's listing: %w", err)
	}
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		files[path.Join(folder, entry.Path)] = fmt.Sprintf("%d %s", entry.Size, entry.ModTime)
	}
	return files, nil
}

// downloadBatch is how many files wait on this disk at once.
const downloadBatch = 16

func (r *rclone) Download(ctx context.Context, names []string, use func(string, io.Reader) error) error {
	for batch := range slices.Chunk(names, downloadBatch) {
		if err := r.download(ctx, batch, use); err != nil {
			return err
		}
	}
	return nil
}

func (r *rclone) download(ctx context.Context, names []string, use func(string, io.Reader) error) error {
	dir, err := scratchDir(r.env)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := r.transfer(ctx, names, "copy", "--files-from-raw=-", "--no-traverse", r.dir(""), dir); err != nil && !notFound(err) {
		return err
	}
	return readFiles(ctx, names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) }, use)
}

func scratchDir(env Env) (string, error) {
	if err := os.MkdirAll(env.Scratch, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(env.Scratch, "store-")
}

func (r *rclone) Upload(ctx context.Context, dir string, names ...string) error {
	for _, name := range names {
		if _, err := r.transfer(ctx, nil, "copyto", "--no-check-dest", filepath.Join(dir, name), r.path(name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *rclone) Remove(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	// Drive's bin would keep what was purged, and count it against the quota.
	_, err := r.transfer(ctx, names, "delete", "--files-from-raw=-", "--no-traverse", "--drive-use-trash=false", r.dir(""))
	if notFound(err) {
		return nil
	}
	return err
}

func (r *rclone) RemoveFolder(ctx context.Context, folder string) error {
	if _, err := r.query(ctx, "rmdir", "--drive-use-trash=false", r.path(folder)); !notFound(err) {
		return err
	}
	return nil
}
