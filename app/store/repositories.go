package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/tiergate/tiergate/app"
)

// Key names an entry of a job's repository, which Purge deletes with the rest.
func Key(job app.Job, name string) string { return prefixOf(job) + name }

// Enrol puts a job's repository on the roster, without waiting for a routine to find it.
func Enrol(ctx context.Context, pipe redis.Pipeliner, job app.Job) {
	repository := app.Job{Installation: job.Installation, RepoID: job.RepoID, Owner: job.Owner, Repo: job.Repo}
	note(ctx, pipe, job.Installation, repository)
	note(ctx, pipe, 0, app.Job{Installation: job.Installation})
}

// Repositories lists those on the roster, of every installation.
func Repositories(ctx context.Context, client redis.UniversalClient) (repositories []app.Job, err error) {
	installations, err := client.HKeys(ctx, rosterKey(0)).Result()
	pipe := client.Pipeline()
	var lists []*redis.StringSliceCmd
	for _, field := range installations {
		if id, err := strconv.ParseInt(field, 10, 64); err == nil {
			lists = append(lists, pipe.HVals(ctx, rosterKey(id)))
		}
	}
	if _, failure := pipe.Exec(ctx); err != nil || failure != nil {
		return nil, fmt.Errorf("list the repositories: %w", errors.Join(err, failure))
	}
	for _, list := range lists {
		for _, spec := range list.Val() {
			var job app.Job
			if json.Unmarshal([]byte(spec), &job) == nil {
				repositories = append(repositories, job)
			}
		}
	}
	return repositories, nil
}
