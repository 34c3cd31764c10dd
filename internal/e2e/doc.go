// Package e2e has only tests. They build posse-node, and drive crews of separate
// processes through its commands, over virtual radios and libp2p on loopback.
// Some members run a released posse-node, built from the git history.
package e2e
