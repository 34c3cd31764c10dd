// Package sqlite is a durable [mvds.Store] in one SQLite file, with no cgo.
//
// A commit is on the disk when it returns, and readers never wait for one.
// While the store is open, and after a crash, its latest commits are in a
// second file, whose name ends in "-wal": copy the two together.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"math"

	"github.com/posse-mesh/posse/internal/sqlfile"
	"github.com/posse-mesh/posse/mvds"
)

// Scan reads a page at a time, and holds nothing of the database in between:
// an open read would keep the log growing for as long as a slow caller takes.
const (
	pageRecords = 512
	pageBytes   = 1 << 20
)

// Store implements [mvds.Store].
type Store struct {
	path            string
	writer, readers *sql.DB

	add, hold, dropMessage, dropHolders, set, unset *sql.Stmt // on the writer
	span, state                                     *sql.Stmt // on the readers
}

func (s *Store) prepare() (err error) {
	on := func(db *sql.DB, query string) (stmt *sql.Stmt) {
		if err == nil {
			stmt, err = db.Prepare(query)
		}
		return stmt
	}
	s.add = on(s.writer, `INSERT INTO messages (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	s.hold = on(s.writer, `REPLACE INTO holders SELECT seq, ? FROM messages WHERE seq BETWEEN ? AND ?`)
	s.dropMessage = on(s.writer, `DELETE FROM messages WHERE seq = ?`)
	s.dropHolders = on(s.writer, `DELETE FROM holders WHERE seq = ?`)
	s.set = on(s.writer, `REPLACE INTO state VALUES (?, ?)`)
	s.unset = on(s.writer, `DELETE FROM state WHERE name = ?`)
	s.span = on(s.readers, `SELECT `+columns+`, peers FROM messages LEFT JOIN holders USING (seq)
		WHERE seq > ? AND seq <= ? ORDER BY seq`)
	s.state = on(s.readers, `SELECT name, value FROM state`)
	return err
}

// Close closes the database. It may be called more than once.
func (s *Store) Close() (err error) {
	// The last to close folds the log into the file, which takes a writer.
	for _, db := range []*sql.DB{s.readers, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

// Commit implements [mvds.Store]. After a failure, such as a full disk, the
// store goes on working as soon as the cause is gone.
func (s *Store) Commit(b mvds.Batch) error {
	if err := sqlfile.Transact(context.Background(), s.writer, func(tx *sql.Tx) error { return s.write(tx, b) }); err != nil {
		return s.explain("write", err)
	}
	return nil
}

func (s *Store) write(tx *sql.Tx, b mvds.Batch) (err error) {
	// Nothing runs after the first error. It may have ended the transaction,
	// and then each later statement would commit by itself.
	exec := func(stmt *sql.Stmt, args ...any) {
		if err == nil {
			_, err = stmt.Exec(args...)
		}
	}
	add, hold := tx.Stmt(s.add), tx.Stmt(s.hold)
	var held runs
	for i := range b.Add {
		r := &b.Add[i]
		exec(add, row(r)...)
		if len(r.Holders) > 0 {
			held.add(r.Seq, r.Holders)
		}
	}
	for _, h := range b.Hold {
		held.add(h.Seq, h.Holders)
	}
	for _, run := range held {
		exec(hold, joinPeers(run.holders), int64(run.first), int64(run.last))
	}
	dropMessage, dropHolders := tx.Stmt(s.dropMessage), tx.Stmt(s.dropHolders)
	for _, seq := range b.Drop {
		exec(dropMessage, int64(seq))
		exec(dropHolders, int64(seq))
	}
	set, unset := tx.Stmt(s.set), tx.Stmt(s.unset)
	for name, value := range b.State {
		if value == nil {
			exec(unset, []byte(name))
		} else {
			exec(set, []byte(name), value)
		}
	}
	return err
}

// Get implements [mvds.Store].
func (s *Store) Get(seq mvds.Seq) (mvds.Record, error) {
	page, _, err := s.read(seq-1, seq)
	if err != nil {
		return mvds.Record{}, s.explain("read", err)
	}
	if len(page) == 0 {
		return mvds.Record{}, mvds.ErrNotFound
	}
	return page[0], nil
}

// Scan implements [mvds.Store].
func (s *Store) Scan(after mvds.Seq) iter.Seq2[mvds.Record, error] {
	return func(yield func(mvds.Record, error) bool) {
		for cursor := after; ; {
			page, more, err := s.read(cursor, math.MaxInt64)
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
				cursor = r.Seq
			}
			if err != nil {
				yield(mvds.Record{}, s.explain("read", err))
			}
			if !more {
				return
			}
		}
	}
}

// read returns a page of the records beyond after and up to last, and whether
// it stopped because the page was full. On an error it returns those before it.
func (s *Store) read(after, last mvds.Seq) (page []mvds.Record, more bool, err error) {
	rows, err := s.span.Query(min(after, math.MaxInt64), min(last, math.MaxInt64))
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	for size := 0; rows.Next(); {
		r, err := scanRecord(rows)
		if err != nil {
			return page, false, err
		}
		page = append(page, r)
		if size += len(r.Body); len(page) == pageRecords || size >= pageBytes {
			return page, true, nil
		}
	}
	return page, false, rows.Err()
}

// State implements [mvds.Store].
func (s *Store) State() (map[string][]byte, error) {
	rows, err := s.state.Query()
	if err != nil {
		return nil, s.explain("read", err)
	}
	defer rows.Close()
	state := map[string][]byte{}
	for rows.Next() {
		var name string
		var value []byte
		if err := rows.Scan(&name, &value); err != nil {
			return nil, s.explain("read", err)
		}
		state[name] = value
	}
	if err := rows.Err(); err != nil {
		return nil, s.explain("read", err)
	}
	return state, nil
}
