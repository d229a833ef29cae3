// Package proptest makes a package's property tests repeat from run to run.
package proptest

import (
	"errors"
	"flag"
	"testing"
)

// Main is the TestMain of a package that uses rapid. The command line is parsed
// later, so -rapid.seed=0 still explores.
func Main(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
