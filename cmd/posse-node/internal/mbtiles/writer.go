package mbtiles

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
	"github.com/posse-mesh/posse/internal/sqlfile"
)

// The values in a file's header by which a writer knows its own.
const (
	applicationID = 0x4d504258 // "MPBX", as in any MBTiles file
	userVersion   = 0x706f7331 // "pos1"
)

// schema is the standard's, and a list of the tiles that the source does not have.
const schema = `PRAGMA application_id = %d; PRAGMA user_version = %d;
	CREATE TABLE IF NOT EXISTS metadata (name TEXT PRIMARY KEY, value TEXT);
	CREATE TABLE IF NOT EXISTS tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
	CREATE UNIQUE INDEX IF NOT EXISTS tile_index ON tiles (zoom_level, tile_column, tile_row);
	CREATE TABLE IF NOT EXISTS absent_tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER,
		PRIMARY KEY (zoom_level, tile_column, tile_row)) WITHOUT ROWID`

// Writer adds the tiles of one source to a file. Each is committed by itself, so
// that a crash loses none.
type Writer struct{ db *sql.DB }

// OpenWriter makes a file, or goes on with one that it made for the same source.
// Any other is refused, and left as it was. The source is stored, so it must be no secret.
func OpenWriter(path, source string) (*Writer, error) {
	if err := claim(path); err != nil {
		return nil, err
	}
	db, err := connect(path, "_txlock=immediate&_pragma=locking_mode(EXCLUSIVE)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // It holds the lock.
	err = sqlfile.Transact(context.Background(), db, func(tx *sql.Tx) error { return prepare(tx, source) })
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok && refusal.Code() == codes.SQLITE_BUSY {
		err = errors.New("another program is using it")
	}
	if err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Writer{db}, nil
}

func prepare(tx *sql.Tx, source string) error {
	if _, err := tx.Exec(fmt.Sprintf(schema, applicationID, userVersion)); err != nil {
		return err
	}
	var held string
	err := tx.QueryRow(`INSERT INTO metadata VALUES ('source', ?) ON CONFLICT DO UPDATE SET value = value RETURNING value`, source).Scan(&held)
	if err == nil && held != source {
		return errors.New("it holds a download from another source, and two are never mixed; choose another name, or delete it")
	}
	return err
}

// claim makes an empty file, or checks the header of the one that is there. SQLite
// is not asked, as it may change a file that it only opens.
func claim(path string) error {
	const userVersionAt = 60
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; give a name such as valley.mbtiles", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	header := make([]byte, userVersionAt+4)
	if _, err := io.ReadFull(file, header); errors.Is(err, io.EOF) {
		return nil
	}
	if !strings.HasPrefix(string(header), Magic) || binary.BigEndian.Uint32(header[userVersionAt:]) != userVersion {
		return fmt.Errorf("%s exists, and is not a map that posse downloaded; choose another name", path)
	}
	return nil
}

// Close closes the file, which is then all that there is of the map.
func (w *Writer) Close() error { return w.db.Close() }

// Known returns the tiles that have been put, each with whether it has an image.
func (w *Writer) Known() (map[tile.ID]bool, error) {
	rows, err := w.db.Query(`SELECT zoom_level, tile_column, (1 << zoom_level) - 1 - tile_row, true FROM tiles
		UNION ALL SELECT zoom_level, tile_column, (1 << zoom_level) - 1 - tile_row, false FROM absent_tiles`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	known := map[tile.ID]bool{}
	for rows.Next() {
		var id tile.ID
		var image bool
		if err := rows.Scan(&id.Z, &id.X, &id.Y, &image); err != nil {
			return nil, err
		}
		known[id] = image
	}
	return known, rows.Err()
}

// Put stores a tile's image or, given nil, that the source has none.
func (w *Writer) Put(id tile.ID, image []byte) error {
	if image == nil {
		_, err := w.db.Exec(`INSERT INTO absent_tiles VALUES (?, ?, ?)`, id.Z, id.X, id.SouthRow())
		return err
	}
	format := strings.NewReplacer("image/", "", "jpeg", "jpg").Replace(http.DetectContentType(image))
	return sqlfile.Transact(context.Background(), w.db, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO tiles VALUES (?, ?, ?, ?)`, id.Z, id.X, id.SouthRow(), image); err != nil {
			return err
		}
		_, err := tx.Exec(`REPLACE INTO metadata VALUES ('format', ?),
			('minzoom', (SELECT min(zoom_level) FROM tiles)), ('maxzoom', (SELECT max(zoom_level) FROM tiles))`, format)
		return err
	})
}

// About returns the name, attribution and bounds that the file has so far. Each may be zero.
func (w *Writer) About() tile.About {
	bounds, _ := tile.ParseBounds(metadata(w.db, "bounds"))
	return tile.About{Name: metadata(w.db, "name"), Attribution: metadata(w.db, "attribution"), Bounds: bounds}
}

// Describe sets the name, attribution and bounds. The zoom levels follow from the tiles.
func (w *Writer) Describe(a tile.About) error {
	_, err := w.db.Exec(`REPLACE INTO metadata VALUES ('name', ?), ('attribution', ?), ('bounds', ?), ('type', 'baselayer')`,
		a.Name, a.Attribution, a.Bounds.String())
	return err
}
