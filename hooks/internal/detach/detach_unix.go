//go:build unix

package detach

import (
	"os/exec"
	"syscall"
)

// inheritable bounds the descriptors that a shell or git may have left open.
const inheritable = 256

func startAlone(cmd *exec.Cmd) (*exec.Cmd, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Whoever reads the other end of an inherited pipe would wait for the child.
	for fd := 3; fd < inheritable; fd++ {
		syscall.CloseOnExec(fd)
	}
	return cmd, cmd.Start()
}
