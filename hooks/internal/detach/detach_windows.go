package detach

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A hidden console, unlike none, keeps each git that the child starts from
// opening a window.
const alone = windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW

// startAlone leaves the caller's job, which may end all of its processes when a
// terminal or an ssh connection closes. Not every job allows that.
func startAlone(cmd *exec.Cmd) (*exec.Cmd, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: alone | windows.CREATE_BREAKAWAY_FROM_JOB}
	if cmd.Start() == nil {
		return cmd, nil
	}
	inJob := &exec.Cmd{Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Env: cmd.Env, SysProcAttr: &syscall.SysProcAttr{CreationFlags: alone}}
	return inJob, inJob.Start()
}
