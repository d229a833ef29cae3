// Package porttest gives a test an address for a server that it starts later, starts
// again, or needs to be absent.
//
// Listening on port 0 and closing will not do for that: the system gives the port to
// the next who asks, and tests run side by side, in several processes.
package porttest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// Linux picks its own ports from 32768 up, and macOS and Windows from 49152.
const lowest, count = 20000, 10000

// Reserve returns a loopback address that nothing listens on, and that neither the
// system nor another call hands out until the test ends.
func Reserve(t testing.TB) string {
	t.Helper()
	var err error
	for range 100 {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(lowest+rand.IntN(count)))
		if err = claim(t, address); err == nil {
			return address
		}
	}
	t.Fatalf("reserve a port: %v", err)
	return ""
}

// claim holds the UDP port of the same number as a lock. Every process sees it, it
// leaves the TCP port free, and a crash releases it.
func claim(t testing.TB, address string) error {
	lock, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = lock.Close() })
	probe, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return probe.Close()
}
