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
// # Whom to follow
//
// A node trusts one lead, and whoever that appoints, directly or not, but for the removed.
// Handovers are ordered by the number removed, then by operation, epoch and topic. A node
// follows the last that it holds for which all of these are true:
//
//  1. The signer is trusted, and the node holds as many of its appointments as the terms say.
//  2. It comes after the node's own, and removes everyone whom that does.
//  3. Its operation is no earlier, or it removes the signer of the node's own.
//  4. It is sealed to the node. A hub leaves this rule out.
//
// One that comes after in some way, and fails 2 or 3, is a [Rival]. A lead joins rivals by
// removing all whom they do, in the latest of their operations. Its handover goes to the members
// of its own side, and to those whom it knew before. specs/Handover.tla models these rules.
//
// # Bytes
//
// [Part.Bytes] and [Report.Bytes] give the layouts, and testdata has samples. Numbers are
// big-endian. HKDF(secret, salt, label, length) uses SHA-256.
//
// A statement is a crew message of kind 14 or 15. Package crew has the other kinds that serve a
// handover: 16 to 18 in attendance.go, 19 in sos_close.go, and 20 in leads_seals.go. Its
// stragglers.go has what a member does under its former secrets.
package handover
