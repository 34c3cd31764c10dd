package ownlink

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/internal/replay"
	"github.com/posse-mesh/posse/transport"
)

// On an application's own link, MVDS is as on IP, and each frame is in an envelope that adds 32 bytes:
//
//	bytes  field
//	1      version: 1
//	8      session: random, chosen at each start and when the counter is spent
//	3      counter, big-endian: from 0, up by one for each envelope
//	rest   sealed: flags (1), the sender's peer name (3), data
//
// The seal is ChaCha20-Poly1305, with the first 12 bytes as the nonce and no associated data. Its key is
// 32 bytes of HKDF-SHA-256 of the crew's secret, with no salt and sealLabel as the info. Flag 1 is far,
// 2 marks a hello, and 4 is urgent. An envelope is taken if its counter is new in its session, and less
// than 4,096 below the highest.
//
// Over a point-to-point carrier, a member sends each peer a hello at least every 5 s. Its name may be
// zeros. Its data is a list of tags, each the first 4 bytes of a session: that of the peer's last hello,
// or zeros, and then a run of the sender's list of neighbours. That list is sorted, begins with 00000000
// and ends with ffffffff. A run replaces what the receiver knew from its first tag to its last.
//
// A peer is a neighbour while its last hello begins with our tag, and until it is silent for 30 s. Every
// other envelope goes to each neighbour, who passes it on unchanged to those of its own that did not
// send it and do not list its author.
//
// Each of a member's secrets has its own key, session and neighbours, and an envelope is tried under
// each. Under a former secret, a member sends only far frames, to every peer that has said hello there,
// and passes nothing on. Its hellos there have zeros for a name, and go only to peers that are not its
// neighbours under a newer secret.

// The protocol fixes all of these.
const (
	version   = 1
	sealLabel = "posse/1 link seal"

	flagFar   = 1 << 0
	flagHello = 1 << 1
	// flagUrgent keeps a frame urgent for those who pass it on.
	flagUrgent = 1 << 2

	counterAt  = 1 + len(session{})
	headerLen  = counterAt + 3 // The header is the nonce.
	maxCounter = 1<<24 - 1

	// overhead is how many bytes an envelope adds to its data.
	overhead = headerLen + 1 + len(name{}) + chacha20poly1305.Overhead
)

// maxSessions is how many senders' sessions are remembered. At the cap, the one
// silent for longest is forgotten. Only a member can begin a session.
const maxSessions = 4096

// A session names one run of a sender on one link. It is random, so that a restart
// needs neither a saved counter nor a true clock.
type session [8]byte

// A name is a member's peer name.
type name [transport.RadioNameLen]byte

// body is what an envelope seals.
type body struct {
	flags byte
	from  name
	data  []byte
}

// A sealer makes our envelopes, and opens each of the crew's once.
type sealer struct {
	aead    cipher.AEAD
	session session
	counter uint32 // of the next envelope
	windows *simplelru.LRU[session, *replay.Window]
}

func newSealer(secret [32]byte) *sealer {
	key := must(hkdf.Key(sha256.New, secret[:], nil, sealLabel, chacha20poly1305.KeySize))
	s := &sealer{aead: must(chacha20poly1305.New(key)), windows: must(simplelru.NewLRU[session, *replay.Window](maxSessions, nil))}
	s.newSession()
	return s
}

// must is for calls that fail only on a wrong constant of ours.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (s *sealer) newSession() {
	rand.Read(s.session[:])
	s.counter = 0
}

// seal returns b in the next envelope.
func (s *sealer) seal(b body) []byte {
	e := append(make([]byte, 0, overhead+len(b.data)), version)
	e = append(e, s.session[:]...)
	e = append(e, byte(s.counter>>16), byte(s.counter>>8), byte(s.counter), b.flags)
	e = append(e, b.from[:]...)
	e = append(e, b.data...)
	s.admit(s.session, s.counter) // If it comes back to us, it is a repeat.
	if s.counter++; s.counter > maxCounter {
		s.newSession()
	}
	return s.aead.Seal(e[:headerLen], e[:headerLen], e[headerLen:], nil)
}

// An outcome is what became of an envelope that arrived.
type outcome int

const (
	opened   outcome = iota
	foreign          // not an envelope of this version, sealed by a member
	repeated         // seen before, or too old to tell
)

// open returns the body of an envelope, and the session of its author.
func (s *sealer) open(e []byte) (body, session, outcome) {
	if len(e) < overhead || e[0] != version {
		return body{}, session{}, foreign
	}
	plain, err := s.aead.Open(nil, e[:headerLen], e[headerLen:], nil)
	if err != nil {
		return body{}, session{}, foreign
	}
	author, c := session(e[1:]), e[counterAt:]
	if !s.admit(author, uint32(c[0])<<16|uint32(c[1])<<8|uint32(c[2])) {
		return body{}, session{}, repeated
	}
	return body{flags: plain[0], from: name(plain[1:]), data: plain[1+len(name{}):]}, author, opened
}

// admit records an envelope, and reports whether it is new.
func (s *sealer) admit(author session, counter uint32) bool {
	w, known := s.windows.Get(author)
	if !known {
		w = new(replay.Window)
		s.windows.Add(author, w)
	}
	return w.Admit(uint64(counter))
}
