// Package exchange decides what to send to whom, and when. It does no I/O and
// reads no clock.
//
// An [Exchange] has one [Session] for each audience: all the neighbours on a
// shared link, or one peer on a point-to-point link. A session is made of
// parts, each a struct in the file of its name. Four are the records of the
// MVDS RFC:
//
//	offers       offers each peer what it is not known to hold, with backoff
//	requests     requests what we have heard of and lack
//	messages     sends new messages, and those that were requested
//	acks         acks what we hold, and relays the acks of others
//
// Those send. When a record arrives, it is handled by:
//
//	offer    reception.onOffer in receive_claims.go; reception.onUnknownID if we lack the message
//	request  reception.onRequest in receive_claims.go
//	message  reception.onMessage in receive_messages.go
//	ack      reception.onAck in receive_claims.go
//
// On a radio, or through a hub, a claim from each peer to all costs too much. Four
// parts say the same more briefly, and a fifth finds the peers that cannot follow them:
//
//	reports      tells all who holds a message, when the acks came to us alone
//	trickle      sends digests and holder sets, which stand for offers and acks
//	pulls        requests all that we lack from one neighbour, with a filter
//	pullAnswers  answers the pulls that name us
//	legacy       says which peers still get a claim for each message
//
// Six more are our additions on every link:
//
//	digests      compares a backlog before it is offered, so that less of it is
//	audit        swaps digests after a start, in case our store has lost something
//	horizons     says how far we have pruned, so that nothing older is offered
//	urgent       retries each urgent message on its own timer
//	live         sends messages that are never stored or acked
//	hello        says that we are here when there is nothing else to send
//
// The rest serve those:
//
//	gate         keeps sync to a share of a radio channel
//	congestion   keeps retries from feeding a queue at a hub
//	neighbours   who is present, and how far off
//	claimQueue   the offers, requests and acks that wait for a frame
//	inFlight     the messages whose acks are awaited, and the send window
//	assemblies   the fragments of messages that have not all arrived
//
// Only a part's own methods change its fields. A part may call the parts that it
// is built from in [newSession], and never the session: what one part must tell a
// part above it, it returns.
//
// To follow a frame in, start at [Exchange.Receive]; to follow one out, at
// [Exchange.Pull]. [Exchange.Distribute] starts a newly stored message on its way.
//
// # Terms
//
// A claim is an offer, a request or an ack. A push is the first sending of a
// message, and a repair is any later one. A backlog is more than
// [pacing.FewMessages] messages that one peer lacks. On a multihop link, peers
// relay a far frame, and any other frame reaches only the sender's neighbours.
// On an addressed link, a frame may go to one neighbour alone.
package exchange
