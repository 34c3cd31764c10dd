// Package crew is what a member does: it keeps the roster, sends beacons and
// carries other people's, and reads and writes texts, SOS calls, markers and
// tracks, all as MVDS messages.
//
// A [Member] is an [mvds.Machine]. It does no I/O and reads no clock, so the
// daemon and the simulator run the same one. What a method adds is durable, and
// visible, after the next commit. docs/protocol.md gives the formats.
package crew
