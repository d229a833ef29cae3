package porttest_test

import (
	"net"
	"testing"

	"github.com/tiergate/tiergate/reviewer/porttest"
)

func TestAReservedAddressStaysFreeWhileOthersAreHandedOut(t *testing.T) {
	listen := func(address string) {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
	}
	// Of this many, several would collide if they were left to chance.
	reserved := make([]string, 400)
	for i := range reserved {
		reserved[i] = porttest.Reserve(t)
	}
	for range reserved {
		listen("127.0.0.1:0")
	}
	for _, address := range reserved {
		listen(address)
	}
}
