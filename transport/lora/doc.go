// Package lora carries frames over MeshCore LoRa radios, as a flood.
//
// Frames are GRP_DATA packets under a key derived from a shared secret, so
// stock repeaters pass them on with no setup, and only holders of the secret
// read or make them. The radio is used as a raw modem, and the flood runs here:
//
//   - A far frame is relayed at most once by each peer, and only below the hop
//     limit. A relay that hears another do its work keeps quiet.
//   - Brief frames, such as position beacons, are held for a while and then
//     relayed in bundles, at a fifth of the airtime each.
//   - Any other frame goes to the neighbours only.
//   - A frame that a long path would make too large for a companion radio is
//     sent in two halves as well.
//   - No rolling hour has more than the allowed share of airtime, across
//     restarts too, and some is always kept for urgent frames.
//
// [New] returns the transport. [Flood] is the same protocol without a radio or
// a clock, for simulators. A [Foreign] node may share the radio.
package lora
