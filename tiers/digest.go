package tiers

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
)

// Digest names a sequence of strings by its content. Approvals and stored
// answers hang on it and an author chooses the content, so it is 128 bits long.
func Digest(parts ...string) string {
	h := sha256.New()
	var size [8]byte
	for _, part := range parts {
		binary.BigEndian.PutUint64(size[:], uint64(len(part)))
		h.Write(size[:])
		_, _ = io.WriteString(h, part) // a hash never fails to write
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
