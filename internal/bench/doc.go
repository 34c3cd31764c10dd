// Package bench holds the benchmarks that need mvds, SQLite and libp2p together.
// Each measures its baseline in the same run, and reports the ratio. All their
// traffic stays on loopback.
package bench
