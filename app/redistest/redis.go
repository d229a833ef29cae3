// Package redistest starts a Redis for a test: the real redis-server where there
// is one, and else the embedded one.
package redistest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

// Redis is a server on a free loopback port, which stops when the test ends.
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
	r := &Redis{t: t}
	var address string
	if _, err := exec.LookPath("redis-server"); err == nil {
		address = FreeAddress(t)
		host, port, _ := net.SplitHostPort(address)
		r.args = []string{"--bind", host, "--port", port, "--dir", t.TempDir(), "--save", "", "--appendonly", "yes"}
	} else if os.Getenv("TIERGATE_TEST_TOOLS") == "required" {
		t.Fatal("redis-server is required, and is not on the PATH")
	} else {
		r.embedded = miniredis.RunT(t)
		address = r.embedded.Addr()
	}
	r.URL, r.Client = "redis://"+address, redis.NewClient(&redis.Options{Addr: address, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { _ = r.Client.Close(); r.Stop() })
	if r.embedded == nil {
		r.Restart()
	}
	return r
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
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
		return r.embedded.Restart()
	}
	r.process = exec.Command("redis-server", slices.Clone(r.args)...)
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
