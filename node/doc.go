// Package node is a whole member of a crew, to embed in a program. It shows where
// everyone is, and carries texts that arrive, over MeshCore LoRa radios, over IP,
// over links of your own, or across all of them.
//
// # Starting
//
// A member lives in a directory. [Init] makes one, in a new crew or in that of an
// [Invite]. [Open] loads it, [Node.Run] keeps it in step with the crew, and
// [Node.Close] lets it go. A node listens only on loopback until its [Config] or
// its invite names a peer, a port or a radio.
//
// # Speaking
//
// [Node.Send], [Node.Fix], [Node.RaiseSOS] and [Node.Mark] return once their work
// is on the disk, with nobody in reach or not. From then on it survives a crash,
// and any member that has it passes it on. They need Run, and wait for it. If the
// disk is failing, calls and positions go on from memory, and the rest are refused.
//
// A receiver's fixes go to [Node.Report], which waits for nothing. A phone is a
// [Tracker]: a person of its own to the crew, for whom this member speaks. It
// writes and reads under its own name through [Node.As]. [Node.FixFor] plots a team
// that has only a voice radio. [Config.Bridges] brings in guests from other networks.
//
// # Listening
//
// [Node.Who], [Node.Markers], [Node.Latest] and [Node.Status] give the present,
// and [Node.Changed] says when to ask again. [Node.Follow] yields each text once.
// [Node.Tracks] gives where everyone has been. No reader can hold up a link.
//
// # A search
//
// [Node.EditShape] draws and assigns the areas and lines that [Node.Plan] lists, and
// [Node.EditMarker] marks a clue. [Node.Log] gives the record.
//
// # A crew that lasts
//
// The member who starts a crew is its first lead. A lead can [Node.AppointLead],
// [Node.RemoveMember] and [Node.BeginOperation]. The last two change the crew's secret, and every
// other node follows by itself. Whatever a node reads is of the current operation, but see [Node.ReadOperation].
//
// # Building on it
//
// [Node.SendPayload] and [Node.FollowPayloads] carry a program's own typed data as
// a text is carried, but out of the chat. A [Config] can give the node any transport
// as a link, or a libp2p host that the program has already, or leave libp2p out.
//
// # The directory
//
// identity.json holds the member's key and the crew's secret, messages.db all that
// the crew has said, and tracks.db the tracks, with a file like it for each later operation. Copy them only while no node runs,
// and never run two copies: each further machine needs an Init of its own. A damaged
// message or tracks.db is mended by itself. If messages.db cannot be opened, move it
// aside with its "-wal" file: the crew gives back all that had been shared.
//
// # Faults
//
// Your own mistakes are [ErrInvalid], with words fit to show to a person. A radio
// that is unplugged, a peer that is gone and a disk that is full do not stop a
// node: Status tells of them, and the node carries on when they pass.
package node
