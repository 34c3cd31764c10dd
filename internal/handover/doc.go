// Package handover holds the rules by which a crew changes its secret. Members and hubs
// apply the same ones. It does no I/O and reads no clock.
//
// A lead signs two kinds of [Statement]. An appointment makes another lead. A [Handover]
// gives a new secret to each member who stays, in parts that each stand alone, and its
// [Terms] say who has been removed and which operation is current.
//
// A [Ledger] gathers statements, and says how each handover relates to a [Position],
// which is the secret that one node is under. A [Follower] is the position of a hub.
//
// docs/handovers.md gives the rules and every byte, and specs/Handover.tla is their model.
package handover
