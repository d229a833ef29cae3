// Package faults holds the fault harness: three real servers on one real Redis,
// disturbed in every way that a seed chooses, and then held to the App's promises.
// All of its traffic stays on loopback. See docs/reliability.md.
package faults
