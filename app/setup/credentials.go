package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
)

const fileVersion = 1

// Credentials are all that it takes to act as one App on one GitHub.
type Credentials struct {
	APIURL        string `json:"api_url"`
	AppID         int64  `json:"app_id"`
	PrivateKey    string `json:"private_key"`
	WebhookSecret string `json:"webhook_secret"`
}

type file struct {
	Version int `json:"version"`
	Credentials
}

// DefaultPath is where the credentials are kept unless the operator says otherwise.
func DefaultPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "tiergate", "app.json"), err
}

// Load reads the file that setup wrote. Its errors quote nothing of it.
func Load(path string) (Credentials, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Credentials{}, fmt.Errorf("read the App's credentials: %w", err)
	}
	var f file
	err = json.Unmarshal([]byte(git.Decode(data).String()), &f)
	switch {
	case f.Version > fileVersion:
		return Credentials{}, fmt.Errorf("%s was written by a newer Tiergate", path)
	case err != nil || f.Version != fileVersion || f.APIURL == "" || f.AppID == 0:
		return Credentials{}, fmt.Errorf("%s is not a credentials file from `tiergate setup`", path)
	}
	return f.Credentials, nil
}

// Fill completes the operator's own settings from saved ones, but only where
// both are certain to be the same App's. Otherwise it says why not.
func (c Credentials) Fill(saved Credentials) (Credentials, error) {
	root := func(address string) string { return strings.TrimRight(strings.TrimSpace(address), "/") }
	switch {
	case c.APIURL != "" && !strings.EqualFold(root(c.APIURL), root(saved.APIURL)):
		return c, fmt.Errorf("it is for %s, and GITHUB_API_URL names another GitHub", saved.APIURL)
	case c.AppID != 0 && c.AppID != saved.AppID:
		return c, fmt.Errorf("it is for App %d, and GITHUB_APP_ID is %d", saved.AppID, c.AppID)
	case c.AppID == 0 && c.PrivateKey+c.WebhookSecret != "":
		return c, fmt.Errorf("the key or secret that is set may be another App's; set GITHUB_APP_ID=%d if it is this one's", saved.AppID)
	}
	if c.PrivateKey != "" {
		saved.PrivateKey = c.PrivateKey
	}
	if c.WebhookSecret != "" {
		saved.WebhookSecret = c.WebhookSecret
	}
	return saved, nil
}

// beside makes an empty file next to path that only the user can read.
func beside(path, suffix string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*"+suffix)
}

// checkPlace fails before an App is registered whose key could then not be kept.
func checkPlace(path string, replace bool) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; --credentials-file takes a file", path)
	} else if err == nil && !replace {
		return fmt.Errorf("%s exists already; test it with `tiergate doctor`, or pass --replace to register another App and keep that file under a new name", path)
	}
	probe, err := beside(path, ".new")
	if err != nil {
		return fmt.Errorf("the credentials could not be saved: %w", err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// save writes the file in one step. GitHub shows a key only once, so a file that
// is in the way is kept, under the name that save returns.
func (c Credentials) save(path string) (kept string, err error) {
	fresh, err := beside(path, ".new")
	if err != nil {
		return "", err
	}
	defer os.Remove(fresh.Name())
	out := json.NewEncoder(fresh)
	out.SetIndent("", "  ")
	if err := errors.Join(out.Encode(file{fileVersion, c}), fresh.Sync(), fresh.Close()); err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		old, err := beside(path, ".old")
		if err != nil {
			return "", err
		}
		kept = old.Name()
		if err := errors.Join(old.Close(), os.Rename(path, kept)); err != nil {
			return "", err
		}
	}
	return kept, os.Rename(fresh.Name(), path)
}
