// Package bridge is the contract between a node and another network, whose people are
// the crew's guests.
//
// A [Bridge] only translates. The node admits and names guests, drops repeats and loops, limits
// rates, splits long texts, and takes turns with the other members who bridge the same network.
//
// # Adding a network
//
// Write a [Bridge], and give its network a constant and a row in network.go. The node and the
// protocol know of networks only through that table, so any program can then put the bridge in
// its node's Config.Bridges.
//
// To have posse-node offer it, add a flag and the lines that open it, both in
// cmd/posse-node/bridges.go. Its status, doctor and guests commands need nothing more. What is
// left is words for people, in cmd/posse-node/internal/web: the steps that a volunteer follows
// in guests.go, and the page's own copy of the title in page/guests/name.js.
package bridge
