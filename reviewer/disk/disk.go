// Package disk keeps a local repository's ledgers and cached answers.
//
// Each key is one file under the folder, replaced by a rename, so that a crash
// or a second process never leaves half of one. Nothing here is needed to
// review: what is deleted is reviewed afresh.
package disk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/tiers"
)

// Folder is the store of one repository.
type Folder string

// Get returns the values of those keys that are stored.
func (f Folder) Get(_ context.Context, keys []string) (map[string][]byte, error) {
	values := map[string][]byte{}
	for _, key := range keys {
		data, err := os.ReadFile(filepath.Join(string(f), key))
		if err == nil {
			values[key] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return values, nil
}

// Put stores values, where only the user can read them.
func (f Folder) Put(_ context.Context, values map[string][]byte) error {
	for key, data := range values {
		path := filepath.Join(string(f), key)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		draft, err := os.CreateTemp(filepath.Dir(path), "draft-")
		if err != nil {
			return err
		}
		_, err = draft.Write(data)
		if err = errors.Join(err, draft.Close()); err == nil {
			err = os.Rename(draft.Name(), path)
		}
		if err != nil {
			return errors.Join(err, os.Remove(draft.Name()))
		}
	}
	return nil
}

const ledgerVersion = 1

type storedLedger struct {
	Version int           `json:"version"`
	Ledger  ledger.Ledger `json:"ledger"`
}

func ledgerKey(name string) string { return "ledger/" + tiers.Digest(name) }

// Ledger returns the ledger of a line of work, or an empty one.
func (f Folder) Ledger(ctx context.Context, name string) (ledger.Ledger, error) {
	key := ledgerKey(name)
	values, err := f.Get(ctx, []string{key})
	if err != nil || values[key] == nil {
		return ledger.Ledger{}, err
	}
	var stored storedLedger
	if err := json.Unmarshal(values[key], &stored); err != nil || stored.Version != ledgerVersion {
		return ledger.Ledger{}, fmt.Errorf("the ledger %s is damaged or from a newer Tiergate; delete it to review afresh", filepath.Join(string(f), key))
	}
	return stored.Ledger, nil
}

// SaveLedger stores the ledger of a line of work.
func (f Folder) SaveLedger(ctx context.Context, name string, l ledger.Ledger) error {
	data, err := json.Marshal(storedLedger{ledgerVersion, l})
	if err != nil {
		return err
	}
	return f.Put(ctx, map[string][]byte{ledgerKey(name): data})
}

// Prune deletes the cached answers that are older than keep. It looks at most once a day.
func (f Folder) Prune(ctx context.Context, keep time.Duration) error {
	const stamp = "pruned"
	if info, err := os.Stat(filepath.Join(string(f), stamp)); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return nil
	}
	for _, kind := range []string{"patch", "answer", "call"} {
		entries, _ := os.ReadDir(filepath.Join(string(f), kind)) // the folder may not exist yet
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
				_ = os.Remove(filepath.Join(string(f), kind, entry.Name())) // another process may be first
			}
		}
	}
	return f.Put(ctx, map[string][]byte{stamp: nil})
}
