// Package mail is a hub's side of mail: for each crew, a log of sealed items that members
// fill and read by cursor. The hub has no secret, and reads none of them.
//
// A [Box] is one crew's state machine. It reads no clock, and reaches outside only through
// its [Log], so a simulated hub runs it as it is. A [Server] gives boxes their files, their
// connections and the time. Package wire has the frames, and package client the member's side.
package mail
