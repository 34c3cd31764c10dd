package node

import (
	"context"
	"errors"
	"sync"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

const (
	// maxUnwritten caps the fixes that wait for a failing disk. Past it, further
	// ones are left out of the tracks.
	maxUnwritten = 100_000
	// stillM is how far a receiver's fixes wander while it lies still.
	stillM = 15
)

// recorder takes fixes without blocking, and writes them to the tracks later.
type recorder struct {
	file      *trackFile
	writing   sync.Mutex // held across a flush
	importing sync.Mutex // held across an import

	mu        sync.Mutex
	unwritten []sample
	anchors   map[string]beacons.Position // where each of our tracks last moved to
	news      news
	failure   error
}

type sample struct {
	key   string
	fix   beacons.Fix
	heard bool // from a beacon, and so not ours to share
}

// news is how urgent it is to share the points that we have not shared yet.
type news int

const (
	noNews     news = iota
	stillNews       // only that we have not moved
	movedNews       // that we or a tracker of ours has moved
	importNews      // a track that was handed in
)

// hear takes a fix from another's beacon.
func (r *recorder) hear(key string, fix beacons.Fix) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(sample{key, fix, true})
}

// record takes a fix of ours or of a tracker's.
func (r *recorder) record(key string, fix beacons.Fix, byHand bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(sample{key, fix, false})
	r.news = max(r.news, stillNews)
	if anchor, ok := r.anchors[key]; !ok || byHand || fix.DistanceM(anchor) > stillM {
		r.anchors[key], r.news = fix.Position, max(r.news, movedNews)
	}
}

func (r *recorder) add(s sample) {
	if len(r.unwritten) < maxUnwritten {
		r.unwritten = append(r.unwritten, s)
	}
}

// note raises the news to at least n.
func (r *recorder) note(n news) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.news = max(r.news, n)
}

// take returns the news and clears it, if it is at least n. Otherwise it returns noNews.
func (r *recorder) take(n news) (taken news) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.news >= n {
		taken, r.news = r.news, noNews
	}
	return taken
}

// flush writes the fixes taken so far. If it fails, they wait for the next.
func (r *recorder) flush(ctx context.Context) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	samples := r.samples()
	batch := batchOf(samples)
	if err := r.file.use(func(db *tracks.DB) error { return db.Write(ctx, &batch) }); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unwritten = append([]sample(nil), r.unwritten[len(samples):]...)
	return nil
}

func (r *recorder) samples() []sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unwritten
}

// batch returns what a flush would write.
func (r *recorder) batch() tracks.Batch { return batchOf(r.samples()) }

func batchOf(samples []sample) (batch tracks.Batch) {
	for _, s := range samples {
		add := batch.Record
		if s.heard {
			add = batch.Hear
		}
		_ = add(s.key, s.fix) // A fix with no date has no place in a track.
	}
	return batch
}

// waiting returns the fixes that are not written yet, by key.
func (r *recorder) waiting() map[string][]beacons.Fix {
	r.mu.Lock()
	defer r.mu.Unlock()
	fixes := map[string][]beacons.Fix{}
	for _, s := range r.unwritten {
		fixes[s.key] = append(fixes[s.key], s.fix)
	}
	return fixes
}

func (r *recorder) setErr(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = err
}

// err returns why the tracks were last not brought up to date, or nil.
func (r *recorder) err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}

// Close writes what is left.
func (r *recorder) Close() error { return errors.Join(r.flush(context.Background()), r.file.close()) }
