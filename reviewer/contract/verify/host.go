package verify

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/tiergate/tiergate/reviewer/contract"
	"github.com/tiergate/tiergate/reviewer/secrets"
)

// drainTime is how long output may lag a command that left its pipe open in a child.
const drainTime = 500 * time.Millisecond

// host runs the commands of one plan, and ends what they leave behind.
type host struct {
	dir      string
	timeout  time.Duration
	cleanups []func()
}

// shell has -e, so that any line of a fenced block can fail it.
func shell() []string {
	if _, err := exec.LookPath("bash"); err == nil {
		return []string{"bash", "-e", "-c"}
	}
	if _, err := exec.LookPath("sh"); err != nil && runtime.GOOS == "windows" {
		return []string{"cmd", "/C"}
	}
	return []string{"sh", "-e", "-c"}
}

// run returns why the step failed and what it printed, or nothing.
func (h *host) run(ctx context.Context, step contract.Step) (reason, printed string) {
	out := newOutput(step.Expect)
	limited, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	err := h.execute(limited, step.Command, out)
	missing, whole := out.missing()
	switch {
	case err != nil && ctx.Err() != nil:
		reason = "interrupted"
	case err != nil && limited.Err() != nil:
		reason = fmt.Sprintf("timed out after %s", h.timeout)
	case err != nil:
		reason = err.Error()
	case !whole:
		reason = fmt.Sprintf("the output does not contain %q", secrets.MaskText(missing))
	default:
		return "", ""
	}
	return reason, out.tail()
}

// execute owns the pipe, because exec would either wait for a server that the
// command started, or close the pipe under it.
func (h *host) execute(ctx context.Context, command string, out io.Writer) error {
	read, write, err := os.Pipe()
	if err != nil {
		return err
	}
	h.cleanups = append(h.cleanups, func() { _ = read.Close() })
	args := append(shell(), command)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.dir, write, write
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1")
	ownGroup(cmd)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	err = cmd.Start()
	_ = write.Close()
	if err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(out, read) // it ends with the last writer, or with the run
		_ = read.Close()
		close(drained)
	}()
	err = cmd.Wait()
	if groupLives(cmd.Process) {
		h.cleanups = append(h.cleanups, func() { _ = killGroup(cmd.Process) })
	}
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	return err
}

func (h *host) close() {
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
}
