package wire

// Codec turns payloads into bytes and back. It also gives the size of each
// record, so that a frame is filled without trial encoding.
type Codec interface {
	Encode(*Payload) []byte
	Decode([]byte) (Payload, error)

	// ClaimSize returns the bytes that a claim takes with no ID, and per ID.
	ClaimSize(Claim) (head, each int)
	DigestSize(Digest) int
	MessageSize(Message) int

	// ShortIDs reports whether only the [ShortID] of a message is sent. The
	// rest of a decoded ID is then zero.
	ShortIDs() bool
	// Fragments returns how many fragments carry a message, or 0 if it goes whole.
	Fragments(Message) int
}
