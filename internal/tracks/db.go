package tracks

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"github.com/posse-mesh/posse/internal/sqlfile"
)

var format = sqlfile.Format{Name: "a database of tracks", ID: 0x7054726b /* "pTrk" */, Version: 1, Schema: schema}

const schema = `
CREATE TABLE tracks (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE) STRICT;

CREATE TABLE points (
	track INTEGER NOT NULL,
	at INTEGER NOT NULL, rank INTEGER NOT NULL, lat INTEGER NOT NULL, lon INTEGER NOT NULL,
	flags INTEGER NOT NULL,
	altitude INTEGER NOT NULL, speed INTEGER NOT NULL, course INTEGER NOT NULL,
	accuracy INTEGER NOT NULL, battery INTEGER NOT NULL,
	state INTEGER NOT NULL,
	PRIMARY KEY (track, at, rank, lat, lon)
) STRICT, WITHOUT ROWID;
CREATE INDEX uncut ON points (state, track, at, rank, lat, lon) WHERE state = 1;

CREATE TABLE sketches (
	track INTEGER NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL,
	PRIMARY KEY (track, start)
) STRICT, WITHOUT ROWID;

CREATE TABLE outbox (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	track INTEGER NOT NULL, newest INTEGER NOT NULL, data BLOB NOT NULL
) STRICT;

CREATE TABLE cursor (value INTEGER NOT NULL) STRICT;
INSERT INTO cursor VALUES (0);
`

// state says what is still to happen to a point. The SQL spells the numbers
// out, because SQLite picks a partial index only for a literal.
type state int64

const (
	settled state = 0 // precise, and another member's or already in a stretch
	uncut   state = 1 // precise, ours, and in no stretch yet
	standIn state = 2 // from a beacon
)

// DB is a database of tracks. It is safe for concurrent use, and readers never
// hold up a write.
type DB struct {
	sql     *sql.DB
	writing sync.Mutex // so that writers queue here, with no time limit
	changes changes
	tallies tallies
}

// Open opens the database at path, or makes one that only this user can read.
// It refuses, and leaves as it is, a file from a newer release.
func Open(path string) (*DB, error) {
	handle, err := format.Open(path)
	if err != nil {
		return nil, wrap(path, err)
	}
	return &DB{sql: handle}, nil
}

// Absent returns a database that is closed, to stand for one that cannot be made.
func Absent() *DB {
	handle, _ := sql.Open("sqlite", "") // It fails only for an unknown driver.
	_ = handle.Close()
	return &DB{sql: handle}
}

// Close closes the database.
func (db *DB) Close() error { return db.sql.Close() }

// update commits all that change does, or nothing.
func (db *DB) update(ctx context.Context, change func(*sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return sqlfile.Transact(ctx, db.sql, change)
}

var errDamaged = errors.New("the file is damaged")

// Damaged reports whether an error means that the database's file is corrupt.
func Damaged(err error) bool { return sqlfile.Damaged(err) || errors.Is(err, errDamaged) }

// wrap says what the package was doing when err, if any, happened.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("tracks: %s: %w", doing, sqlfile.Explain(err))
}
