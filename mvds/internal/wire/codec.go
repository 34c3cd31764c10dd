package wire

// Codec turns payloads into bytes and back. It also gives the size of each
// record, so that a frame is filled without trial encoding.
type Codec interface {
	Encode(*Payload) []byte
	Decode([]byte) (Payload, error)

	// ClaimSize returns the bytes that a claim takes with no ID, and per ID.
	ClaimSize(Claim) (head, each int)
	DigestSize(Digest) int
	PullSize(Pull) int
	MessageSize(Message) int
	HorizonSize(Horizon) int
	FragmentSize(Fragment) int

	// Fragments returns how many fragments carry a message, or 0 if it goes whole.
	Fragments(timestamp int64, bodyLen int) int
	// Cut cuts a message that does not go whole.
	Cut(Message, ID) *Cutting
	// Join returns the record that some fragments carry, given one of them and the
	// content of all. It reports whether that hashes to the ID that they came under.
	Join(f Fragment, content []byte) (Payload, bool)
}
