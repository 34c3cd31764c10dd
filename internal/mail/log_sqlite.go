package mail

import (
	"context"
	"database/sql"
	"errors"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/internal/sqlfile"
)

var format = sqlfile.Format{
	Name: "a hub's mail", ID: 0x706f736d, Version: 1, // "posm"
	Schema: `
		CREATE TABLE head (one INTEGER PRIMARY KEY, value BLOB NOT NULL) STRICT;
		CREATE TABLE items (
			seq     INTEGER PRIMARY KEY,
			lane    INTEGER NOT NULL,
			id      BLOB NOT NULL,
			slot    BLOB NOT NULL,
			version INTEGER NOT NULL, -- the bits of an unsigned number
			sealed  BLOB NOT NULL
		) STRICT;
		CREATE INDEX items_by_lane ON items (lane);
		CREATE INDEX items_by_slot ON items (slot);`,
}

// fileLog is a [Log] in an SQLite file.
type fileLog struct {
	db *sql.DB
	// via is db, or the transaction of an Update.
	via interface {
		Exec(string, ...any) (sql.Result, error)
		Query(string, ...any) (*sql.Rows, error)
		QueryRow(string, ...any) *sql.Row
	}
}

func openFileLog(path string) (*fileLog, error) {
	db, err := format.Open(path)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	// These keep the file, and SQLite's own log beside it, near the size of the mail.
	// They fail on a full disk, and the mail can be read without them.
	_, _ = db.Exec("PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 1048576")
	var shrinks bool
	if db.QueryRow("PRAGMA auto_vacuum").Scan(&shrinks) == nil && !shrinks {
		_, _ = db.Exec("PRAGMA auto_vacuum = FULL; VACUUM")
	}
	return &fileLog{db, db}, nil
}

// compact gives the disk back what the file no longer needs, if it can.
func (f *fileLog) compact() { _, _ = f.db.Exec("PRAGMA wal_checkpoint(TRUNCATE)") }

func (f *fileLog) Close() error { return f.db.Close() }

func (f *fileLog) Update(change func() error) error {
	defer func() { f.via = f.db }()
	return sqlfile.Transact(context.Background(), f.db, func(tx *sql.Tx) error {
		f.via = tx
		return change()
	})
}

func (f *fileLog) Add(seq wire.Seq, it wire.Item) error {
	slot := it.Slot()
	_, err := f.via.Exec("INSERT INTO items VALUES (?, ?, ?, ?, ?, coalesce(?, x''))", seq, it.Lane, it.ID[:], slot[:], int64(it.Version), it.Sealed)
	return err
}

func (f *fileLog) Drop(seq wire.Seq) error {
	_, err := f.via.Exec("DELETE FROM items WHERE seq = ?", seq)
	return err
}

func (f *fileLog) SetHead(h Head) error {
	_, err := f.via.Exec("REPLACE INTO head VALUES (1, ?)", h.encode())
	return err
}

func (f *fileLog) Head() (Head, error) {
	var value []byte
	if err := f.via.QueryRow("SELECT value FROM head").Scan(&value); errors.Is(err, sql.ErrNoRows) {
		return Head{}, nil
	} else if err != nil {
		return Head{}, err
	}
	return parseHead(value)
}

func (f *fileLog) Get(seq wire.Seq) (it wire.Item, ok bool, _ error) {
	var version int64
	err := f.via.QueryRow("SELECT lane, id, slot, version, sealed FROM items WHERE seq = ?", seq).
		Scan(&it.Lane, (*storedID)(&it.ID), (*storedID)(&it.Key), &version, &it.Sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return wire.Item{}, false, nil
	}
	if it.Version = uint64(version); it.Lane != wire.Keyed {
		it.Key = wire.ID{}
	}
	if it.Lane > wire.Notes || len(it.Sealed) > wire.MaxSealed {
		err = wire.ErrMalformed
	}
	return it, err == nil, err
}

func (f *fileLog) List(lane wire.Lane, after wire.Seq, count int) ([]Row, error) {
	return f.rows("items_by_lane WHERE lane = ? AND seq > ? ORDER BY seq LIMIT ?", lane, after, count)
}

func (f *fileLog) InSlot(lane wire.Lane, slot wire.ID) ([]Row, error) {
	return f.rows("items_by_slot WHERE slot = ? AND lane = ? ORDER BY seq", slot[:], lane)
}

func (f *fileLog) rows(byIndex string, args ...any) (all []Row, _ error) {
	rows, err := f.via.Query("SELECT lane, seq, id, version, length(sealed) FROM items INDEXED BY "+byIndex, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var row Row
		var version int64
		if err := rows.Scan(&row.Lane, &row.Seq, (*storedID)(&row.ID), &version, &row.Size); err != nil {
			return nil, err
		}
		row.Version, row.Size = uint64(version), wire.SizeOf(row.Size)
		all = append(all, row)
	}
	return all, rows.Err()
}

type storedID wire.ID

// Scan implements [sql.Scanner].
func (id *storedID) Scan(column any) error {
	if b, ok := column.([]byte); ok && len(b) == len(id) {
		*id = storedID(b)
		return nil
	}
	return wire.ErrMalformed
}

// damaged reports whether an error means that a file's content is corrupt.
func damaged(err error) bool { return sqlfile.Damaged(err) || errors.Is(err, wire.ErrMalformed) }
