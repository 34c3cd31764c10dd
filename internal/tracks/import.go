package tracks

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
)

// MaxImportPoints is the most points that one import may have.
const MaxImportPoints = 500_000

// Refusal is an import's error if the fault is in the points, and not the disk.
type Refusal struct{ error }

// Import adds the tracks of a handed-in file, whole or not at all. It reads each twice.
//
// Each goes under the first of keys that has nothing else at the time, so that no
// line runs between two teams. Points that repeat a time or have none keep their
// order, and importing the same log again, or a longer copy of a timed one, doubles
// nothing. [DB.Cut] shares them like our own.
//
// It returns how many new points went under each key that holds part of the file.
func (db *DB) Import(ctx context.Context, keys []string, file ...iter.Seq[Point]) (map[string]int, error) {
	all, err := recordings(file)
	if err != nil {
		return nil, Refusal{err}
	}
	added := map[string]int{}
	err = db.writePoints(ctx, func(w *writer) error {
		inUse, err := collect(query(ctx, w.tx, scanValue[string], `SELECT key FROM tracks`))
		if err != nil {
			return err
		}
		for i := range all {
			rec := all[i]
			all[i] = nil // so that the rows are free before the sketches are drawn
			key, shared, err := rec.home(ctx, w.tx, keys, inUse)
			if err != nil {
				return err
			}
			if added[key] += len(rec) - shared; shared == len(rec) {
				continue
			}
			for _, r := range rec {
				if err := w.insert(entry{key, uncut, r}); err != nil {
					return err
				}
			}
			if !slices.Contains(inUse, key) {
				inUse = append(inUse, key)
			}
		}
		return nil
	})
	if err != nil {
		return nil, wrap("importing", err)
	}
	return added, nil
}

// home picks the key whose track has most of rec already, of those that rec fits.
func (rec recording) home(ctx context.Context, tx *sql.Tx, keys, inUse []string) (home string, most int, err error) {
	for _, key := range keys {
		shared, fits := 0, true
		if slices.Contains(inUse, key) {
			if shared, fits, err = rec.compare(ctx, tx, key); err != nil {
				return "", 0, err
			}
		}
		if fits && (home == "" || shared > most) {
			home, most = key, shared
		}
	}
	if home == "" {
		err = Refusal{fmt.Errorf("over %d tracks of this name overlap in time", len(keys))}
	}
	return home, most, err
}

// compare counts the points of rec that a track has. It fits the track if that is
// all of them, or if it would come between no two points that belong together.
func (rec recording) compare(ctx context.Context, tx *sql.Tx, key string) (shared int, fits bool, _ error) {
	fits, rest := true, rec
	for held, err := range query(ctx, tx, scanRow,
		`SELECT `+rowColumns+` FROM points WHERE track = (SELECT id FROM tracks WHERE key = ?) AND at >= ?`+fixOrder, key, rec[0].at) {
		if err != nil {
			return 0, false, err
		}
		if held.at > rec[len(rec)-1].at {
			// The track may go on from rec's last point, but not from before it.
			fits = fits && (held.flags&flagBreak != 0 || len(rest) == 0)
			break
		}
		if i, found := slices.BinarySearchFunc(rest, held, inFixOrder); found {
			shared, rest = shared+1, rest[i+1:]
		} else {
			fits = false
		}
	}
	return shared, fits || shared == len(rec), nil
}

func inFixOrder(a, b row) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.rank, b.rank), cmp.Compare(a.lat, b.lat), cmp.Compare(a.lon, b.lon))
}
