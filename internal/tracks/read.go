package tracks

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
)

const (
	rowColumns = `at, rank, lat, lon, flags, altitude, speed, course, accuracy, battery`
	fixOrder   = ` ORDER BY at, rank, lat, lon`
)

// Keys lists every track, in order of key.
func (db *DB) Keys(ctx context.Context) ([]string, error) {
	keys, err := collect(query(ctx, db.sql, scanValue[string], `SELECT key FROM tracks ORDER BY key`))
	return keys, wrap("listing", err)
}

// Points streams a track in fix order, as it stood when the loop began. A point
// with no time follows the one that it followed in its file. An error ends the
// stream; an unknown key gives an empty one.
func (db *DB) Points(ctx context.Context, key string) iter.Seq2[Point, error] {
	return func(yield func(Point, error) bool) {
		for r, err := range query(ctx, db.sql, scanRow,
			`SELECT `+rowColumns+` FROM points WHERE track = (SELECT id FROM tracks WHERE key = ?)`+fixOrder, key) {
			if !yield(r.point(), wrap("reading", err)) {
				return
			}
		}
	}
}

// Cursor returns the last value written with [Batch.SetCursor], or zero.
func (db *DB) Cursor(ctx context.Context) (uint64, error) {
	var cursor int64
	err := db.sql.QueryRowContext(ctx, `SELECT value FROM cursor`).Scan(&cursor)
	return uint64(cursor), wrap("reading the cursor", err)
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// query streams the results of a statement. An error comes last.
func query[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), statement string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := q.QueryContext(ctx, statement, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if v, err := scan(rows); !yield(v, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

func collect[T any](results iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for v, err := range results {
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}

func scanValue[T any](rows *sql.Rows) (v T, err error) {
	err = rows.Scan(&v)
	return v, err
}

func scanRow(rows *sql.Rows) (r row, err error) {
	var flags int64
	d := &r.detail
	err = rows.Scan(&r.at, &r.rank, &r.lat, &r.lon, &flags, &d[0], &d[1], &d[2], &d[3], &d[4])
	if r.flags = byte(flags); err == nil && r.check() != nil {
		err = fmt.Errorf("%w: %w", errDamaged, r.check())
	}
	return r, err
}
