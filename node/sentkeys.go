package node

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"

	"github.com/posse-mesh/posse/mvds"
)

const (
	maxKeyBytes = 128
	maxSentKeys = 256 // Past it, the oldest goes.
)

// sentKeys remembers the keys of [Node.SendOnce], in a ring that is kept in the
// store's State. It is only for use inside a step.
type sentKeys struct {
	ring [maxSentKeys]sentKey
	last uint64 // the highest Number
}

type sentKey struct {
	Number  uint64
	User    string // each has keys of its own
	Key     string
	Request [sha256.Size]byte // a hash of the recipient and the texts
	IDs     []mvds.ID
}

func sentKeyName(place uint64) string { return fmt.Sprint("node/sent/", place) }

// loadSentKeys skips a value that is damaged.
func loadSentKeys(state map[string][]byte) *sentKeys {
	var s sentKeys
	for place := range uint64(maxSentKeys) {
		var k sentKey
		if gob.NewDecoder(bytes.NewReader(state[sentKeyName(place)])).Decode(&k) == nil && len(k.IDs) > 0 {
			s.ring[place], s.last = k, max(s.last, k.Number)
		}
	}
	return &s
}

// find returns the latest use of a key.
func (s *sentKeys) find(user, key string) (found sentKey, ok bool) {
	for _, k := range s.ring {
		if k.User == user && k.Key == key && k.Number > found.Number {
			found, ok = k, true
		}
	}
	return found, ok
}

// add remembers a key, and returns what to put in the State.
func (s *sentKeys) add(k sentKey) (name string, value []byte) {
	s.last++
	k.Number = s.last
	place := k.Number % maxSentKeys
	s.ring[place] = k
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(k) // A buffer takes anything, and so does gob of these types.
	return sentKeyName(place), encoded.Bytes()
}
