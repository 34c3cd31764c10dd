package sqlite

import (
	"database/sql"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// columns is the order in which row and scanRecord take a record's fields.
const columns = "seq, id, group_id, timestamp, class, key, version, first, prompt, author, body"

func row(r *mvds.Record) []any {
	return []any{
		int64(r.Seq), r.ID[:], r.Group[:], r.Timestamp, int64(r.Class), blob(r.Key),
		int64(r.Version), r.First, r.Prompt, blob(string(r.Author)), r.Body,
	}
}

// blob stores an empty string as NULL, which the driver binds without allocating.
func blob(s string) any {
	if s == "" {
		return nil
	}
	return []byte(s)
}

// scanRecord reads the columns, and then the holders. A damaged record is returned as
// it is, so that it hides no other: it will not hash to its ID.
func scanRecord(rows *sql.Rows) (r mvds.Record, err error) {
	var id, group, key, author, peers sql.RawBytes
	var seq, class, version int64
	err = rows.Scan(&seq, &id, &group, &r.Timestamp, &class, &key, &version, &r.First, &r.Prompt, &author, &r.Body, &peers)
	if err != nil {
		return r, err
	}
	copy(r.ID[:], id)
	copy(r.Group[:], group)
	r.Seq, r.Holders = mvds.Seq(seq), splitPeers(peers)
	r.Class, r.Key, r.Version, r.Author = mvds.Class(class), string(key), uint64(version), transport.PeerID(author)
	return r, nil
}

// A run is consecutive messages with the same holders. Acks come in long runs,
// and one statement for a run costs far less than one for each message.
type run struct {
	first, last mvds.Seq
	holders     []transport.PeerID
}

type runs []run

func (rs *runs) add(seq mvds.Seq, holders []transport.PeerID) {
	if n := len(*rs); n > 0 {
		if r := &(*rs)[n-1]; seq == r.last+1 && slices.Equal(holders, r.holders) {
			r.last = seq
			return
		}
	}
	*rs = append(*rs, run{seq, seq, holders})
}

func joinPeers(peers []transport.PeerID) (b []byte) {
	for _, p := range peers {
		b = protowire.AppendString(b, string(p))
	}
	return b
}

// splitPeers returns none if the list is damaged. They will ack again.
func splitPeers(b []byte) (peers []transport.PeerID) {
	for len(b) > 0 {
		p, n := protowire.ConsumeString(b)
		if n < 0 {
			return nil
		}
		peers, b = append(peers, transport.PeerID(p)), b[n:]
	}
	return peers
}
