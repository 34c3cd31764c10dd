// Package beacons keeps track of where everyone is.
//
// A source, such as a person, makes a [Beacon] now and then. Beacons reach
// others late, twice, out of order or not at all. A [View] takes them in any
// order, under one rule: only a strictly newer [TS] wins. So a position never
// goes backwards, whatever route it came by.
//
// A plain beacon encodes to 13 bytes. A [Schedule] says when to make the next.
// Nothing here does I/O or reads a clock.
package beacons
