package refs

import "context"

// Excludes returns a test of whether the user has ruled a file out of
// checkpoints, tracked or not: by .checkpointignore or a purge.
func (s *Store) Excludes(ctx context.Context, opts Options) (excludes func(file string) bool, err error) {
	err = s.within(ctx, func(x *session) error {
		p, err := x.policy(opts)
		excludes = func(file string) bool { return p.excludes(file, false) }
		return err
	})
	return excludes, err
}
