// Package crew is what a member does: it keeps the roster, sends beacons and
// carries other people's, and reads and writes texts, payloads, SOS calls, the plan
// and tracks, all as MVDS messages.
//
// A [Member] is an [mvds.Machine]. It does no I/O and reads no clock, so the
// daemon and the simulator run the same one. What a method adds is durable, and
// visible, after the next commit. If that fails, calls and positions go on from
// memory, and the rest is forgotten. docs/protocol.md gives the formats.
//
// # Parts
//
// A Member is made of parts. Each owns its state, which only its own methods
// change. A part may use those listed above it, and none knows the Member.
//
//	publisher   signs and numbers our messages
//	roster      members, their trackers, short IDs and labels
//	leads       appointments and handovers, and which to follow
//	ownSources  the fixes and beacons of ourselves and our trackers
//	positions   the view of everyone else, and carrying it between links
//	attendance  who has the secret, who is to be given it, and who is away
//	stragglers  all that is said and heard under former secrets
//	texts       texts, payloads, pair keys and receipts
//	sosCalls    calls for help and their answers
//	tracks      track keys, names and stretches
//	plan        the values of markers and shapes, each with its own edits
//	markers     named places
//	shapes      areas and lines, and who searches them
//	admissions  which guests are let in, and which ignored
//	bridges     who bridges for guests, and whose turn it is
//	guests      those whom our bridges hear, and all that passes between them and the crew
//
// The table in kinds.go routes each kind of message to its part. The parts are built afresh for
// each operation; only the clock and the secrets outlast one.
package crew
