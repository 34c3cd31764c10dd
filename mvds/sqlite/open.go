package sqlite

import (
	"errors"
	"fmt"

	"github.com/posse-mesh/posse/internal/sqlfile"
)

var format = sqlfile.Format{Name: "an mvds database", ID: 0x4d564453 /* "MVDS" */, Version: 1, Schema: schema, Scrub: true}

// Holders have a table of their own so that an ack does not rewrite a body.
// Nothing is indexed by ID: hashes come in no order, and make commits several
// times slower.
const schema = `
CREATE TABLE messages (
	seq       INTEGER PRIMARY KEY,
	id        BLOB NOT NULL,
	group_id  BLOB NOT NULL,
	timestamp INTEGER NOT NULL,
	class     INTEGER NOT NULL,
	key       BLOB,
	version   INTEGER NOT NULL, -- 64 bits, read as unsigned
	first     INTEGER NOT NULL,
	prompt    INTEGER NOT NULL,
	author    BLOB,
	body      BLOB
) STRICT;
CREATE TABLE holders (
	seq   INTEGER PRIMARY KEY,
	peers BLOB -- each a varint length and a name
) STRICT;
CREATE TABLE state (
	name  BLOB PRIMARY KEY,
	value BLOB NOT NULL
) STRICT, WITHOUT ROWID;`

const maxReaders = 4

// Open opens the database at path, or makes one there that only its user can
// read. The directory must exist. A database from a newer release, or another
// program's file, is refused and left as it was.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	if err := s.open(); err != nil {
		return nil, errors.Join(s.explain("open", err), s.Close())
	}
	return s, nil
}

func (s *Store) open() (err error) {
	if s.writer, s.readers, err = format.OpenWithReaders(s.path); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	s.readers.SetMaxOpenConns(maxReaders)
	s.readers.SetMaxIdleConns(maxReaders)
	return s.prepare()
}

// explain names the file, and the cause of err if that is known.
func (s *Store) explain(doing string, err error) error {
	return fmt.Errorf("sqlite: %s %s: %w", doing, s.path, sqlfile.Explain(err))
}
