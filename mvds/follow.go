package mvds

import (
	"cmp"
	"context"
	"iter"
)

// Follow yields the store's records beyond a cursor, and then each new one. It
// ends with an error: the store's, ctx's or [ErrStopped].
func (d *Driver) Follow(ctx context.Context, after Seq) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for cursor, ended := after, false; ; {
			changed := d.Changed()
			for r, err := range d.store.Scan(cursor) {
				if err = cmp.Or(err, ctx.Err()); err != nil {
					yield(Record{}, err)
					return
				}
				if !yield(r, nil) {
					return
				}
				cursor = r.Seq
			}
			if ended {
				yield(Record{}, ErrStopped)
				return
			}
			select {
			case <-d.ended:
				ended = true // Its last commit is still to be read.
			case <-ctx.Done():
				yield(Record{}, ctx.Err())
				return
			case <-changed:
			}
		}
	}
}
