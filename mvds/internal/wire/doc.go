// Package wire defines the records that MVDS peers exchange, and turns them
// into bytes and back.
//
// One frame holds one [Payload]. A [Codec] encodes it: [Compact] on a radio,
// and [RFC] on every other link. A [Packer] fills a frame up to a link's size.
// docs/protocol.md says what each record means, and gives the compact layout.
// That of the RFC is in ../pb/mvds.proto.
package wire
