package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// The file's header holds both of these.
const (
	applicationID = 0x4d564453 // "MVDS"
	formatVersion = 1
)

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

// Caches are small (a negative size is in KiB): writes go to the end of a
// table, and the system caches the file as well.
const (
	writerOptions = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=journal_size_limit(8388608)&_pragma=cache_size(-2048)"
	readerOptions = "_pragma=busy_timeout(5000)&_pragma=query_only(1)&_pragma=cache_size(-256)"
	maxReaders    = 4
)

var errNotOurs = errors.New("the file is not an mvds database")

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

func (s *Store) open() error {
	// SQLite would make the file readable by all. It gives the files that it
	// keeps beside this one the same mode.
	f, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	empty, err := inspect(s.path)
	if err != nil {
		return err
	}
	if s.writer, err = connect(s.path, writerOptions, 1); err != nil {
		return err
	}
	if empty {
		if err := s.transact(create); err != nil {
			return err
		}
	}
	if s.readers, err = connect(s.path, readerOptions, maxReaders); err != nil {
		return err
	}
	return s.prepare()
}

func create(tx *sql.Tx) error {
	_, err := tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;%s", applicationID, formatVersion, schema))
	return err
}

// inspect refuses a file that we must not write to, and changes none.
func inspect(path string) (empty bool, err error) {
	// Even a reader leaves a log beside the file unless it is told that the
	// file is immutable; but then it overlooks a log that is there already.
	options := "immutable=1"
	if _, err := os.Stat(path + "-wal"); err == nil {
		options = "mode=ro&_pragma=busy_timeout(5000)"
	}
	db, err := connect(path, options, 1)
	if err != nil {
		return false, err
	}
	defer db.Close()

	var id, version, objects int64
	err = db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	switch {
	case err != nil:
		return false, err
	case id == 0 && version == 0 && objects == 0:
		return true, nil
	case id != applicationID:
		return false, errNotOurs
	case version > formatVersion:
		return false, fmt.Errorf("a newer release wrote it, in format %d, and this one reads format %d", version, formatVersion)
	}
	return false, nil
}

func connect(path, options string, conns int) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A URI lets a path hold "?" or "#". Windows needs the slash before "C:".
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(conns)
	db.SetMaxIdleConns(conns)
	return db, nil
}

// causes puts SQLite's primary result codes into words that a user can act on.
var causes = map[int]string{
	codes.SQLITE_FULL:     "the disk is full",
	codes.SQLITE_READONLY: "the file or its directory is not writable",
	codes.SQLITE_CANTOPEN: "the file or its directory cannot be used",
	codes.SQLITE_IOERR:    "the disk refused (is it full, over a quota, read-only or failing?)",
	codes.SQLITE_BUSY:     "another program is writing to it",
	codes.SQLITE_CORRUPT:  "the file is damaged",
	codes.SQLITE_NOTADB:   errNotOurs.Error(),
}

// explain names the file, and the cause of err if that is known.
func (s *Store) explain(doing string, err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		if cause, ok := causes[e.Code()&0xff]; ok {
			err = fmt.Errorf("%s: %w", cause, err)
		}
	}
	return fmt.Errorf("sqlite: %s %s: %w", doing, s.path, err)
}
