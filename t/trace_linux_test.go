package t

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// killAtStep runs a command of ours, and kills it and all its children just
// before its nth step. A step is a system call, in any of those processes, that
// renames, links or removes a file that is not temporary, or takes a lock file.
// It reports whether the command got that far.
func (s *sandbox) killAtStep(n int, args ...string) (killed bool) {
	s.t.Helper()
	runtime.LockOSThread() // only the thread that started a process may trace it
	defer runtime.UnlockOSThread()
	cmd := s.command("git-checkpoint", args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); errors.Is(err, unix.EPERM) && os.Getenv("CI") == "" {
		s.t.Skip("processes cannot be traced here")
	} else {
		s.check(err)
	}
	defer func() { _ = cmd.Process.Release() }()
	const options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
	for steps, started := 0, false; ; started = true {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-cmd.Process.Pid, &status, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return killed
		}
		if err != nil || !status.Stopped() {
			continue
		}
		if !started {
			s.check(unix.PtraceSetOptions(pid, options))
		}
		signal := status.StopSignal()
		if signal == unix.SIGTRAP|0x80 && entersStep(pid) {
			if steps++; steps == n {
				killed = unix.Kill(-cmd.Process.Pid, unix.SIGKILL) == nil
			}
		}
		if signal&^0x80 == unix.SIGTRAP || signal == unix.SIGSTOP {
			signal = 0
		}
		_ = unix.PtraceSyscall(pid, int(signal)) // it may have just died
	}
}

func entersStep(pid int) bool {
	var info struct {
		op   uint8
		_    [23]byte
		call uint64
		args [6]uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(pid), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 || info.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	}
	// Only older processors have these, so x/sys does not name them everywhere.
	const amd64Rename, amd64Link, amd64Unlink = 82, 86, 87
	switch info.call {
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT:
		return lasting(pid, info.args[3])
	case unix.SYS_UNLINKAT:
		return int32(info.args[0]) == unix.AT_FDCWD && lasting(pid, info.args[1])
	case unix.SYS_OPENAT:
		return info.args[2]&unix.O_EXCL != 0 && lasting(pid, info.args[1])
	case amd64Rename, amd64Link:
		return runtime.GOARCH == "amd64" && lasting(pid, info.args[1])
	case amd64Unlink:
		return runtime.GOARCH == "amd64" && lasting(pid, info.args[0])
	}
	return false
}

// lasting reports whether the path at an address is more than a temporary file's.
func lasting(pid int, address uint64) bool {
	buffer := make([]byte, 256)
	n, _ := unix.PtracePeekData(pid, uintptr(address), buffer)
	path, _, _ := strings.Cut(string(buffer[:n]), "\x00")
	return !strings.Contains(path, "/checkpoint/tmp/") && !strings.Contains(path, "/tmp_obj_") && !strings.Contains(path, disk.TempPrefix)
}
