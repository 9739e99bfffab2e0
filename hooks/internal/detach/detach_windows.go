package detach

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A hidden console, unlike none, keeps each git that the child starts from
// opening a window.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
