// Package crew is what a member does: it keeps the roster, sends beacons and
// carries other people's, and reads and writes texts, payloads, SOS calls, the plan
// and tracks, all as MVDS messages. It also follows the crew's leads, and bridges for guests.
//
// A [Member] is an [mvds.Machine]. It does no I/O and reads no clock, so the
// daemon and the simulator run the same one. What a method adds is durable, and
// visible, after the next commit. If that fails, calls and positions go on from
// memory, and the rest is forgotten. docs/protocol.md gives the formats, and
// docs/architecture.md the words. Two edits are "made apart" if neither author had seen the other's.
//
// # The way of a message
//
//	publisher.go   numbers and signs one of ours
//	machine.go     takes frames from the links, and runs the parts' timers and commits
//	policy.go      finds a message's author, and says whether and how it is synced
//	apply.go       hands a stored message to its part, by the table in kinds.go
//	load.go        does that for the whole store, at each start
//	log.go         tells of a message in the operation's log
//	operations*.go archive one operation's messages, and carry some into the next
//
// # Parts
//
// A Member is made of parts, which parts.go builds afresh for each operation. Each owns its
// state, may use those listed above it, and does not know the Member. A part lies in the
// files that begin with its name, and in any that are given here.
//
//	publisher   signs and numbers our messages
//	roster      members, their trackers, short IDs and labels: source, profile, trackers, labels, shared
//	leads       appointments and handovers, and which to follow
//	own         the fixes and beacons of ourselves and our trackers
//	positions   the view of everyone else, and carrying it between links: link
//	attendance  who has the secret, who is to be given it, and who is away: holders
//	stragglers  all that is said and heard under former secrets
//	texts       texts, payloads, pair keys and receipts: pairkeys
//	sos         calls for help and their answers
//	tracks      track keys, names and stretches
//	plan        the values of markers and shapes, each with its own edits: edits
//	markers     named places: places
//	shapes      areas and lines, and who searches them: outline
//	admissions  which guests are let in, and which ignored
//	bridges     who bridges for guests, and whose turn it is
//	guests      those whom our bridges hear, and all that passes between them and the crew
//	mail        what we leave at hubs, and fetch from them
//
// The clock, the secrets (keyring.go), the reports to hubs (hubs.go) and the list of
// operations outlast an operation.
//
// # Adding a kind of message
//
//  1. In a new file, declare the type of its content, and its [handlers]: one to parse it, and
//     any to apply it or log it. admissions.go is an example.
//  2. In kinds.go, give it the next number and a [laterKind] row.
//
// [publisher.post] then sends it. Peers that do not know the kind store and carry it. No such
// message replaces another, and they arrive in any order, so for a value that can change use an
// [editHistory]. It belongs to one operation. If no part suits its state, add one to parts.go.
package crew
