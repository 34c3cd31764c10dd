package crew

import (
	"crypto/ed25519"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

// What a dishonest member could do with its own copy of this code.

const (
	KindProfile = byte(kindProfile)
	KindTracker = byte(kindTracker)
	KindText    = byte(kindText)
	KindReceipt = byte(kindReceipt)
	KindSOS     = byte(kindSOS)
	KindMarker  = byte(kindMarker)

	KindPayload       = byte(kindPayload)
	KindDirectPayload = byte(kindDirectPayload)

	Kinds = int(kindTrack)

	MaxSources   = maxSources
	MaxStrangers = maxStrangers
)

// ShortID returns the id that a new member with a key starts with.
func ShortID(key ed25519.PrivateKey) beacons.Source { return publicKeyOf(key).shortID(0, 0) }

func (m *Member) Group() mvds.GroupID { return m.group }

func (m *Member) Judge(msg mvds.Message) (mvds.Verdict, error) { return m.judge(msg) }

// ViewSize returns how many sources the view holds, named or not.
func (m *Member) ViewSize() (n int) {
	for range m.positions.view.All() {
		n++
	}
	return max(n, len(m.positions.sightings), len(m.positions.order))
}

// Forge returns a message that names one key as its author, and is signed by
// another or the same. Only the public half of the author's key is used.
func (m *Member) Forge(author, signer ed25519.PrivateKey, k byte, count uint64, content []byte) mvds.Message {
	msg := mvds.Message{Group: m.group, Timestamp: timestamp(m.clock.date()), Body: header{kind(k), publicKeyOf(author).handle(), count}.body(content)}
	if !m.kinds.rules(kind(k)).signed {
		return msg
	}
	return signed.Sign(signer, msg)
}

// SignAgain returns a message with its signature replaced by that of a key.
func SignAgain(key ed25519.PrivateKey, msg mvds.Message) mvds.Message {
	msg.Body = slices.Clone(msg.Body[:len(msg.Body)-ed25519.SignatureSize])
	return signed.Sign(key, msg)
}

// ForgeProfile returns the true profile of a member who need not exist.
func (m *Member) ForgeProfile(key ed25519.PrivateKey, name string) mvds.Message {
	k := publicKeyOf(key)
	return m.Forge(key, key, KindProfile, 1, append(append(k[len(handle{}):], 0), name...))
}

// ForgeReceipt returns our own receipt for a text, labelled as another's.
func (m *Member) ForgeReceipt(text mvds.ID, author, to ed25519.PrivateKey) (mvds.Message, error) {
	id, err := m.texts.postSealed(kindReceipt, m.roster.find(publicKeyOf(to)), 1, timestamp(m.clock.date()), text[:len(textRef{})], nil)
	if err != nil {
		return mvds.Message{}, err
	}
	for _, r := range m.Unsaved().Add {
		if r.ID == id {
			label := publicKeyOf(author).handle()
			copy(r.Body[1:], label[:])
			return r.Message, nil
		}
	}
	return mvds.Message{}, errMalformed
}

// ImportKey returns the key of a track that is handed in to us under a name.
func (m *Member) ImportKey(name string) (string, error) {
	name, err := CleanName(name)
	return m.tracks.importKey(name), err
}

// TrackName returns what to call the track with a key.
func (m *Member) TrackName(key string) string { return m.Track(key).Name }

func ShortIDWithSalt(key ed25519.PrivateKey, salt byte) beacons.Source {
	return publicKeyOf(key).shortID(0, salt)
}

// ProfileWithSalt returns the true profile of a member who has chosen its salt.
func (m *Member) ProfileWithSalt(key ed25519.PrivateKey, salt byte, name string) mvds.Message {
	k := publicKeyOf(key)
	return m.Forge(key, key, KindProfile, firstProfileCount, slices.Concat(k[len(handle{}):], []byte{salt}, []byte(name)))
}

func (m *Member) ImportRaw(msg mvds.Message) error { return m.core.Import(msg) }

// AsReceived returns the outline that others read.
func (f FitOutline) AsReceived() Outline {
	o, _ := parseOutline(f.data)
	return o
}

// ReadPlace reads a message of the kind that every release shows as a marker. It gives no name for any other.
func ReadPlace(m mvds.Message) (version uint64, name string, at beacons.Position, deleted bool) {
	msg, _ := parseMessage(m, kindTable{kindMarker: signedKind(handlers[placeEdit]{parse: parsePlace})})
	e, _ := msg.content.(placeEdit)
	return e.version, e.name, e.at, e.deleted
}
