package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// rosterKey lists an installation's repositories or, for 0, the installations.
func rosterKey(installation int64) string {
	return prefixOf(app.Job{Installation: installation}) + "roster"
}

func rosterField(job app.Job) string {
	if job.RepoID == 0 {
		return strconv.FormatInt(job.Installation, 10)
	}
	return strconv.FormatInt(job.RepoID, 10)
}

func note(ctx context.Context, pipe redis.Pipeliner, installation int64, present ...app.Job) {
	for _, job := range present {
		spec, _ := json.Marshal(job) // strings and numbers always encode
		pipe.HSet(ctx, rosterKey(installation), rosterField(job), spec)
	}
	pipe.Expire(ctx, rosterKey(installation), keepTallies)
}

// Roll notes the repositories that an installation has or, for 0, the installations.
// It returns those that were noted before and are missing, until they are purged.
func Roll(ctx context.Context, client redis.UniversalClient, installation int64, present []app.Job) (missing []app.Job, err error) {
	key, pipe := rosterKey(installation), client.Pipeline()
	before := pipe.HGetAll(ctx, key)
	note(ctx, pipe, installation, present...)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("note the App's repositories: %w", err)
	}
	known := before.Val()
	for _, job := range present {
		delete(known, rosterField(job))
	}
	for _, spec := range known {
		var job app.Job
		if json.Unmarshal([]byte(spec), &job) == nil {
			missing = append(missing, job)
		}
	}
	return missing, nil
}

func strike(ctx context.Context, client redis.UniversalClient, job app.Job) error {
	key := rosterKey(job.Installation)
	if job.RepoID == 0 {
		key = rosterKey(0)
	}
	return client.HDel(ctx, key, rosterField(job)).Err()
}

// Purge deletes all that is stored for a job's repository or, if it has none, for
// its installation. It returns how many keys that was.
func Purge(ctx context.Context, client redis.UniversalClient, job app.Job) (deleted int, err error) {
	for cursor := uint64(0); ; {
		var keys []string
		if keys, cursor, err = client.Scan(ctx, cursor, prefixOf(job)+"*", chunk).Result(); err == nil && len(keys) > 0 {
			err = client.Unlink(ctx, keys...).Err()
		}
		if err != nil {
			return deleted, fmt.Errorf("delete the stored data: %w", err)
		}
		if deleted += len(keys); cursor == 0 {
			return deleted, strike(ctx, client, job)
		}
	}
}
