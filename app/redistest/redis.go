// Package redistest starts a Redis for a test: the real redis-server where there
// is one, and else the embedded one.
package redistest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/reviewer/porttest"
	"github.com/tiergate/tiergate/reviewer/tooltest"
)

// Redis is a server on a reserved loopback port, which stops when the test ends.
type Redis struct {
	URL    string
	Client *redis.Client

	t        testing.TB
	args     []string
	process  *exec.Cmd
	embedded *miniredis.Miniredis
}

// Start starts a server that keeps its data across Stop and Restart. With
// TIERGATE_TEST_TOOLS=required, as in CI, only the real one will do.
func Start(t testing.TB) *Redis {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err == nil || tooltest.Required() {
		return StartReal(t)
	}
	r := &Redis{t: t, embedded: miniredis.NewMiniRedis()}
	if err := r.embedded.StartAddr(porttest.Reserve(t)); err != nil {
		t.Fatal(err)
	}
	r.connect(r.embedded.Addr())
	// The embedded server expires keys only when it is told that time has passed.
	go func() {
		const step = 50 * time.Millisecond
		for tick := time.Tick(step); t.Context().Err() == nil; <-tick {
			r.embedded.FastForward(step)
		}
	}()
	return r
}

// RequireReal skips the test where there is no redis-server.
func RequireReal(t testing.TB) {
	t.Helper()
	tooltest.Program(t, "redis-server")
}

// StartReal starts a redis-server with further arguments, or skips the test.
func StartReal(t testing.TB, args ...string) *Redis {
	t.Helper()
	return launch(t, append([]string{"--save", "", "--appendonly", "yes"}, args...))
}

// StartSentinel starts a Sentinel that watches primary under a name, and alone decides that it is down.
func StartSentinel(t testing.TB, name string, primary *Redis) *Redis {
	t.Helper()
	host, port, _ := net.SplitHostPort(primary.Client.Options().Addr)
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	text := fmt.Sprintf("sentinel monitor %[1]s %s %s 1\nsentinel down-after-milliseconds %[1]s 1500\nsentinel failover-timeout %[1]s 5000\n", name, host, port)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return launch(t, []string{config, "--sentinel"})
}

func launch(t testing.TB, args []string) *Redis {
	t.Helper()
	RequireReal(t)
	address := porttest.Reserve(t)
	host, port, _ := net.SplitHostPort(address)
	r := &Redis{t: t, args: append(args, "--bind", host, "--port", port, "--dir", t.TempDir())}
	r.connect(address)
	r.Restart()
	return r
}

func (r *Redis) connect(address string) {
	r.URL, r.Client = "redis://"+address, redis.NewClient(&redis.Options{Addr: address, MaxRetries: -1, DialerRetries: 1})
	r.t.Cleanup(func() { _ = r.Client.Close(); r.Stop() })
}

// Stop kills the server.
func (r *Redis) Stop() {
	if r.embedded != nil {
		r.embedded.Close()
	} else if r.process != nil {
		_ = r.process.Process.Kill()
		_ = r.process.Wait()
		r.process = nil
	}
}

// Restart starts a stopped server again at the same address.
func (r *Redis) Restart() {
	r.t.Helper()
	if err := r.restart(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *Redis) restart() error {
	if r.embedded != nil {
		// Closing cancels the context that blocking reads wait on, and restarting does not renew it.
		r.embedded.Lock()
		r.embedded.Ctx, r.embedded.CtxCancel = context.WithCancel(context.Background())
		r.embedded.Unlock()
		return r.embedded.Restart()
	}
	r.process = exec.Command("redis-server", r.args...)
	if err := r.process.Start(); err != nil {
		return err
	}
	var err error
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		var conn net.Conn
		if conn, err = net.Dial("tcp", r.Client.Options().Addr); err == nil {
			_ = conn.Close()
			if err = r.Client.Ping(r.t.Context()).Err(); err == nil {
				return nil
			}
		}
	}
	return fmt.Errorf("redis-server did not start: %w", err)
}
