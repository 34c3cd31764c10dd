// Package mvds keeps sets of messages in step among peers, over links that
// lose, repeat and reorder what they carry.
//
// It speaks Minimum Viable Data Synchronization (Vac RFC 2): a holder offers a
// message, a peer that lacks it requests it, and acks it once it is on disk.
// Every peer carries every message of its groups, so two that never meet stay
// in step through a third. Nothing is given up, unless a peer prunes it.
//
// # Using it
//
// [Open] a [Node] with a [Store] and any number of transports, and run it.
// While it runs, [Node.Send] adds messages, [Node.Follow] reads them by a
// cursor, and [Node.Wait] returns once given peers have one. [MemoryStore] needs no setup;
// package sqlite is durable.
//
// Each message belongs to a [Group], which either lists its peers or is open to
// whoever is heard. The transports must say truly who sent each frame, and do
// any encrypting: mvds does neither.
//
// Groups and their peers can change while a node runs: see [Node.Join] and
// [Node.AddPeer]. [Node.Prune] and [Node.Drop] keep its store bounded.
//
// A [Policy] refuses messages and sorts the rest: urgent, bulk or live, and
// perhaps one version of a keyed value.
//
// # On different links
//
// Between two peers, the bytes are those of the deployed dialect of the RFC.
// On a shared medium a message is pushed once for everyone, whatever is
// overheard counts, and a repair that another holder makes is not repeated.
// Everywhere, a backlog is compared by digests, and goes newest first. A
// message that is longer than a frame goes in fragments.
//
// On a radio, records are compact, and a message has at most 1.8 kB. A digest
// that equals ours acks everything in it, and a pull with a filter requests all
// that we lack, so the cost follows what is missing and not the number of peers.
// All but urgent and live messages keep to a share of the channel, which the
// neighbours have together: more work means a longer wait.
//
// # Without goroutines
//
// A Node is a [Core] run by a [Driver]. The Core is the whole protocol, and
// touches nothing, so a simulator can run it on a virtual clock. An
// application with timers of its own wraps a Core in a [Machine]. One that also
// gets messages by other means hands them over with [Core.Import] and [Core.Learn].
//
// # Reading the source
//
// This package judges and stores messages. Offers, requests, messages and acks
// are sent and handled in internal/exchange, whose doc.go names the file of each.
// Their bytes are in internal/wire.
package mvds
