//go:build unix

package verify

import (
	"os"
	"os/exec"
	"syscall"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// groupLives keeps an empty group's number, which may be given out again, from being killed later.
func groupLives(leader *os.Process) bool { return syscall.Kill(-leader.Pid, 0) == nil }
