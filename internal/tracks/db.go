package tracks

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"

	_ "modernc.org/sqlite" // the driver
)

const (
	applicationID = 0x7054726b // "pTrk"
	formatVersion = 1
)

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
}

// Open opens the database at path, or makes one that only this user can read.
// It refuses, and leaves as it is, a file from a newer release.
func Open(path string) (*DB, error) {
	// SQLite gives its journal files the mode of the database.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("tracks: %w", err)
	}
	handle, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+
		"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(full)")
	if err != nil {
		return nil, fmt.Errorf("tracks: %s: %w", path, err)
	}
	db := &DB{sql: handle}
	if err := db.prepare(); err != nil {
		handle.Close()
		return nil, fmt.Errorf("tracks: %s: %w", path, err)
	}
	return db, nil
}

func (db *DB) prepare() error {
	var app, version, tables int
	err := db.sql.QueryRow(`SELECT *, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&app, &version, &tables)
	switch {
	case err != nil:
		return err
	case tables == 0 && version == 0:
	case app != applicationID:
		return errors.New("not a database of tracks")
	case version != formatVersion:
		return fmt.Errorf("it has format %d, and this release reads %d: upgrade posse-node", version, formatVersion)
	default:
		return nil
	}
	if _, err := db.sql.Exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	return db.update(context.Background(), func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d",
			schema, applicationID, formatVersion))
		return err
	})
}

// Close closes the database.
func (db *DB) Close() error { return db.sql.Close() }

// update commits all that change does, or nothing.
func (db *DB) update(ctx context.Context, change func(*sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	tx, err := db.sql.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // err is the cause
		return err
	}
	return tx.Commit()
}

// wrap says what the package was doing when err, if any, happened.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("tracks: %s: %w", doing, err)
}
