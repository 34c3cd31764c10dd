package mvds

import (
	"errors"
	"iter"

	"github.com/posse-mesh/posse/transport"
)

// Seq is a message's place in one store. It starts at 1, rises with each
// message stored, and may skip. It serves as a cursor.
type Seq uint64

// Record is a stored message.
type Record struct {
	Seq Seq
	ID  ID
	Message
	Verdict
	// Holders are the other peers known to hold the message.
	Holders []transport.PeerID
}

// Holding replaces the holders of a stored message.
type Holding struct {
	Seq     Seq
	Holders []transport.PeerID
}

// Batch is a set of changes that are stored together or not at all, in the
// order of its fields. A Store may keep its slices, and nobody changes them.
type Batch struct {
	// Add holds new records, in rising order, all beyond any stored Seq.
	Add []Record
	// Hold and Drop ignore a Seq that is not stored.
	Hold []Holding
	Drop []Seq
	// State sets small named values. A nil value deletes. Names that begin with
	// "mvds/" are this package's, and the rest the application's.
	State map[string][]byte
}

// ErrNotFound means that a store has no such record.
var ErrNotFound = errors.New("mvds: no such message")

// Store keeps messages across restarts. Its methods may be called at the same
// time; reads see only what is committed, and should not wait for a Commit.
// Package storetest checks an implementation.
type Store interface {
	// Commit makes the whole batch durable, or fails and changes nothing.
	Commit(Batch) error
	// Get returns one record, or [ErrNotFound].
	Get(Seq) (Record, error)
	// Scan yields the records beyond a Seq, in order, and stops at its first
	// error. The loop's body may be slow, and may use the store.
	Scan(after Seq) iter.Seq2[Record, error]
	// State returns all the named values.
	State() (map[string][]byte, error)
}
