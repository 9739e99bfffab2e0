// Package detach starts this program again, as a process that outlives its
// caller and holds none of the caller's terminal, pipes or process group.
package detach

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Program returns the path by which to start this program later. It prefers the
// name on PATH to the real file, which a package manager moves with every upgrade.
func Program() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program's file: %w", err)
	}
	if onPath, err := exec.LookPath("git-checkpoint"); err == nil && disk.SameFile(onPath, program) {
		return onPath, nil
	}
	return program, nil
}

// Start runs this program with args in repo's worktree. The channel is closed
// when that process ends; nobody has to wait for it.
func Start(repo *git.Repo, args ...string) (ended <-chan struct{}, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program's file: %w", err)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = repo.Root
	cmd.Env = append(git.CleanEnv(), "GIT_DIR="+repo.GitDir, "GIT_WORK_TREE="+repo.Root, "GIT_TERMINAL_PROMPT=0")
	if cmd, err = startAlone(cmd); err != nil {
		return nil, fmt.Errorf("cannot start a background process: %w", err)
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // a caller that lives long must not collect zombies
		close(done)
	}()
	return done, nil
}
