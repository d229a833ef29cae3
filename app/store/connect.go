package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
)

// Connect makes a client for a redis:// or rediss:// URL. It does not dial yet.
func Connect(address string) (redis.UniversalClient, error) {
	options, err := redis.ParseURL(address)
	if _, quotesIt := errors.AsType[*url.Error](err); quotesIt {
		return nil, errors.New("REDIS_URL is not a URL") // the error would show the password
	} else if err != nil {
		return nil, fmt.Errorf("REDIS_URL: %w", err)
	}
	// A webhook must be refused well within GitHub's ten seconds.
	options.ContextTimeoutEnabled, options.DialTimeout, options.DialerRetries = true, 2*time.Second, 1
	redis.SetLogger(quiet{})
	return redis.NewClient(options), nil
}

// quiet keeps the client's own remarks out of the log: each failure is also returned.
type quiet struct{}

func (quiet) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
