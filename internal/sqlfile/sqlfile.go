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
	// Scrub has what is deleted overwritten.
	Scrub bool
}

// Open opens the file at path for writing, or makes one. A file from a newer
// release, or another program's, is refused and left as it was. One on a full disk
// can be read at once, and written when there is room.
func (f Format) Open(path string) (*sql.DB, error) {
	db, _, err := f.open(path)
	return db, err
}

// OpenWithReaders is Open, and also returns a second handle, which cannot write.
func (f Format) OpenWithReaders(path string) (writer, readers *sql.DB, err error) {
	writer, access, err := f.open(path)
	if err != nil {
		return nil, nil, err
	}
	if readers, err = connect(path, readerOptions+access); err != nil {
		return nil, nil, errors.Join(err, writer.Close())
	}
	return writer, readers, nil
}

// SQLite keeps the index of its log in a file, which it must write even to read. With
// exclusive access the index is in memory, and other programs are locked out.
const (
	sharedAccess    = ""
	exclusiveAccess = "&vfs=unix-excl"
)

func (f Format) open(path string) (db *sql.DB, access string, err error) {
	// SQLite would make the file readable by all. It gives the files that it
	// keeps beside this one the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, "", err
	}
	db, err = f.openWith(path, sharedAccess)
	if code(err) == codes.SQLITE_FULL || code(err) == codes.SQLITE_IOERR {
		if db, err := f.openWith(path, exclusiveAccess); err == nil {
			return db, exclusiveAccess, nil
		}
	}
	return db, sharedAccess, err
}

func (f Format) openWith(path, access string) (*sql.DB, error) {
	empty, err := f.inspect(path, access)
	if err != nil {
		return nil, err
	}
	db, err := connect(path, fmt.Sprintf("%s&_pragma=secure_delete(%t)%s", writerOptions, f.Scrub, access))
	if err != nil {
		return nil, err
	}
	if empty {
		err = Transact(context.Background(), db, func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;%s", f.ID, f.Version, f.Schema))
			return err
		})
	} else {
		_, err = db.Exec("PRAGMA schema_version") // Only a read opens the log.
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// inspect refuses a file that we must not write to, and changes nothing that it holds.
func (f Format) inspect(path, access string) (empty bool, err error) {
	// Even a reader leaves a log beside the file unless it is told that the
	// file is immutable; but then it overlooks a log that is there already.
	options := "immutable=1"
	if _, err := os.Stat(path + "-wal"); err == nil && access == sharedAccess {
		options = "mode=ro&" + patient
	} else if err == nil {
		options = readerOptions + access // Exclusive access takes a handle that could write.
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
