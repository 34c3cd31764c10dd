// Package e2e has only tests. They build posse-node, and drive crews of separate
// processes through its commands, over virtual radios and libp2p on loopback.
package e2e
