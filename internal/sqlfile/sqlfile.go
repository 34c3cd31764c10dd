// Package sqlfile is what our SQLite files have in common: they are private to
// their user, a commit survives a power cut, and their header names their format.
package sqlfile

import (
	"context"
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

// Caches are small (a negative size is in KiB), as the system caches the file
// too. Without fullfsync, macOS leaves a commit in the drive's own cache.
const (
	patient       = "_pragma=busy_timeout(5000)"
	readerOptions = patient + "&_pragma=query_only(1)&_pragma=cache_size(-256)"
	writerOptions = patient + "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)" +
		"&_pragma=journal_size_limit(8388608)&_pragma=cache_size(-2048)"
)

// Format is one kind of file.
type Format struct {
	// Name completes "the file is not".
	Name string
	// ID and Version are kept in the file's header.
	ID, Version int64
	// Schema fills a new file.
	Schema string
}

// Open opens the file at path for writing, or makes one. A file from a newer
// release, or another program's, is refused and left as it was.
func (f Format) Open(path string) (*sql.DB, error) {
	// SQLite would make the file readable by all. It gives the files that it
	// keeps beside this one the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	empty, err := f.inspect(path)
	if err != nil {
		return nil, err
	}
	db, err := connect(path, writerOptions)
	if err != nil || !empty {
		return db, err
	}
	err = Transact(context.Background(), db, func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;%s", f.ID, f.Version, f.Schema))
		return err
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Readers returns a second handle on a file that is open, which cannot write.
func Readers(path string) (*sql.DB, error) { return connect(path, readerOptions) }

// inspect refuses a file that we must not write to, and changes none.
func (f Format) inspect(path string) (empty bool, err error) {
	// Even a reader leaves a log beside the file unless it is told that the
	// file is immutable; but then it overlooks a log that is there already.
	options := "immutable=1"
	if _, err := os.Stat(path + "-wal"); err == nil {
		options = "mode=ro&" + patient
	}
	db, err := connect(path, options)
	if err != nil {
		return false, err
	}
	defer db.Close()

	var id, version, objects int64
	err = db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	switch {
	case code(err) == codes.SQLITE_NOTADB:
		return false, fmt.Errorf("the file is not %s, or its start is damaged: %w", f.Name, err)
	case err != nil:
		return false, err
	case id == 0 && version == 0 && objects == 0:
		return true, nil
	case id != f.ID:
		return false, fmt.Errorf("the file is not %s", f.Name)
	case version > f.Version:
		return false, fmt.Errorf("a newer release wrote it, in format %d, and this one reads format %d: upgrade", version, f.Version)
	}
	return false, nil
}

func connect(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path) // Later connections must find it from any directory.
	if err != nil {
		return nil, err
	}
	// A URI lets a path hold "?" or "#". Windows needs the slash before "C:".
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return sql.Open("sqlite", uri.String())
}

// Transact commits all that change does, or nothing.
func Transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // It fails if SQLite has rolled back already.
		return err
	}
	return tx.Commit()
}

var causes = map[int]string{
	codes.SQLITE_FULL:     "the disk is full",
	codes.SQLITE_READONLY: "the file or its directory is not writable",
	codes.SQLITE_CANTOPEN: "the file or its directory cannot be used",
	codes.SQLITE_IOERR:    "the disk refused (is it full, over a quota, read-only or failing?)",
	codes.SQLITE_BUSY:     "another program is writing to it",
	codes.SQLITE_CORRUPT:  "the file is damaged",
}

// Explain puts the cause of err, if it is known, into words that a user can act on.
func Explain(err error) error {
	if cause, ok := causes[code(err)]; ok {
		return fmt.Errorf("%s: %w", cause, err)
	}
	return err
}

// Damaged reports whether err means that the file's content is corrupt.
func Damaged(err error) bool {
	return code(err) == codes.SQLITE_CORRUPT || code(err) == codes.SQLITE_NOTADB
}

// code returns SQLite's primary result code.
func code(err error) int {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e.Code() & 0xff
	}
	return codes.SQLITE_OK
}
