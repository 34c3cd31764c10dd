package sqlfile

import (
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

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

// Full reports whether err means that there was no room on the disk.
func Full(err error) bool { return code(err) == codes.SQLITE_FULL }
