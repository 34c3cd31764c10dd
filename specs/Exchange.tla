------------------------------ MODULE Exchange ------------------------------
(***************************************************************************)
(* MVDS as posse runs it: offer, request, message and ack, among peers     *)
(* that crash and that carry each other's messages.                        *)
(*                                                                         *)
(* Any peer may hear any record on the wire, in any order and any number   *)
(* of times, until it is lost. A point-to-point link is the case in which  *)
(* only one peer happens to. The retry timer is left out: a peer may send  *)
(* again at any moment.                                                    *)
(***************************************************************************)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS Peers,     \* 1..N
          Authors,   \* the peers that may publish
          Messages,  \* named by content, so two peers may publish the same one
          InFlight,  \* the most records on the wire at once
          Flaw       \* "none", or a rule to break, to show that a check can fail

ASSUME Authors \subseteq Peers /\ InFlight >= 1

VARIABLES wire,
          \* On disk:
          store,     \* store[p]: the messages that p committed, in order
          cursor,    \* cursor[p]: how many of them its application has read
          \* In memory:
          pending,   \* pending[p]: received, and not yet committed
          holders,   \* holders[p][m]: the others that p believes to hold m
          \* History only:
          delivered  \* delivered[p][m]: how often p's application was given m

vars == <<wire, store, cursor, pending, holders, delivered>>

\* `for` is the sender, except in an ack that is being passed on.
Record == [kind : {"offer", "request", "message", "ack"}, msg : Messages, from : Peers, for : Peers]
Say(p, kind, m) == [kind |-> kind, msg |-> m, from |-> p, for |-> p]

Holds(p, m) == \E i \in DOMAIN store[p] : store[p][i] = m
Nobody == [m \in Messages |-> {}]

Init ==
    /\ wire = {}
    /\ store = [p \in Peers |-> <<>>]
    /\ cursor = [p \in Peers |-> 0]
    /\ pending = [p \in Peers |-> {}]
    /\ holders = [p \in Peers |-> Nobody]
    /\ delivered = [p \in Peers |-> [m \in Messages |-> 0]]

\* A full wire loses some other record to make room.
Send(r) ==
    IF Cardinality(wire \cup {r}) <= InFlight
    THEN wire' = wire \cup {r}
    ELSE \E lost \in wire : wire' = (wire \ {lost}) \cup {r}

Save(p, m) == store' = [store EXCEPT ![p] = Append(@, m)]

-----------------------------------------------------------------------------
(* Of a peer's own accord *)

\* The author is told that m is accepted only after this step.
Publish(p, m) ==
    /\ ~Holds(p, m) /\ m \notin pending[p]
    /\ Save(p, m)
    /\ UNCHANGED <<wire, cursor, pending, holders, delivered>>

\* Any holder keeps at it while some peer is not known to hold m.
Spread(p, kind, m) ==
    /\ Holds(p, m) /\ holders[p][m] # Peers \ {p}
    /\ Send(Say(p, kind, m))
    /\ UNCHANGED <<store, cursor, pending, holders, delivered>>

Offer(p, m) == Spread(p, "offer", m)
Push(p, m) == Spread(p, "message", m)

PassOn(p, m) ==
    /\ Holds(p, m)
    /\ \E q \in holders[p][m] : Send([Say(p, "ack", m) EXCEPT !.for = q])
    /\ UNCHANGED <<store, cursor, pending, holders, delivered>>

\* The ack is released by the commit. A crash between the two is a lost ack.
Commit(p, m) ==
    /\ m \in pending[p]
    /\ Save(p, m)
    /\ pending' = [pending EXCEPT ![p] = @ \ {m}]
    /\ Send(Say(p, "ack", m))
    /\ UNCHANGED <<cursor, holders, delivered>>

Unread(p) == store[p][cursor[p] + 1]

\* The application saves its cursor together with what it does about m.
Read(p) ==
    /\ cursor[p] < Len(store[p])
    /\ cursor' = [cursor EXCEPT ![p] = @ + 1]
    /\ delivered' = [delivered EXCEPT ![p][Unread(p)] = @ + 1]
    /\ UNCHANGED <<wire, store, pending, holders>>

-----------------------------------------------------------------------------
(* On hearing a record *)

Quiet == UNCHANGED <<wire, pending>>
Reply(p, kind, m) == Send(Say(p, kind, m)) /\ UNCHANGED pending

\* The first ack may have been lost, so whoever asks again is told again.
AckAgain(p, m) == IF Flaw = "ack only once" THEN Quiet ELSE Reply(p, "ack", m)

OnOffer(p, m) ==
    CASE Holds(p, m)      -> AckAgain(p, m)
      [] m \in pending[p] -> Quiet
      [] OTHER            -> Reply(p, "request", m)

OnRequest(p, m) == IF Holds(p, m) THEN Reply(p, "message", m) ELSE Quiet

OnMessage(p, m) ==
    IF Holds(p, m) /\ Flaw # "store repeats"
    THEN AckAgain(p, m)
    ELSE /\ pending' = [pending EXCEPT ![p] = @ \cup {m}]
         /\ IF Flaw = "ack before commit" THEN Send(Say(p, "ack", m)) ELSE UNCHANGED wire

\* Every record but a request is evidence of who holds its message.
Witnesses(r) == IF r.kind = "request" THEN {} ELSE {r.from, r.for}

Hear(p, r) ==
    /\ r \in wire /\ r.from # p
    /\ holders' = [holders EXCEPT ![p][r.msg] = (@ \cup Witnesses(r)) \ {p}]
    /\ CASE r.kind = "offer"   -> OnOffer(p, r.msg)
         [] r.kind = "request" -> OnRequest(p, r.msg)
         [] r.kind = "message" -> OnMessage(p, r.msg)
         [] r.kind = "ack"     -> Quiet
    /\ UNCHANGED <<store, cursor, delivered>>

-----------------------------------------------------------------------------
(* Faults *)

Lose ==
    /\ \E r \in wire : wire' = wire \ {r}
    /\ UNCHANGED <<store, cursor, pending, holders, delivered>>

FailCommit(p) ==
    /\ pending' = [pending EXCEPT ![p] = {}]
    /\ UNCHANGED <<wire, store, cursor, holders, delivered>>

\* The worst restart. One that had saved its holders is a FailCommit.
Restart(p) ==
    /\ pending' = [pending EXCEPT ![p] = {}]
    /\ holders' = [holders EXCEPT ![p] = Nobody]
    /\ UNCHANGED <<wire, store, cursor, delivered>>

-----------------------------------------------------------------------------

\* The steps that the application does not see.
Sync ==
    \/ Lose
    \/ \E p \in Peers :
        \/ \E m \in Messages : Offer(p, m) \/ Push(p, m) \/ PassOn(p, m) \/ Commit(p, m)
        \/ \E r \in wire : Hear(p, r)
        \/ FailCommit(p) \/ Restart(p)

Next ==
    \/ \E p \in Authors, m \in Messages : Publish(p, m)
    \/ \E p \in Peers : Read(p)
    \/ Sync

Spec == Init /\ [][Next]_vars

(***************************************************************************)
(* Fair loss. Losses, failed commits and restarts may go on for ever, but  *)
(* a record that is sent again and again is heard again and again, and so  *)
(* with commits. Even that is assumed only of the link from peer 1 to peer *)
(* 2. Peers are alike when all are authors, so what holds of this link     *)
(* holds of any, and so along any chain of carriers.                       *)
(***************************************************************************)
FairSpec ==
    /\ Spec
    /\ WF_vars(Read(2))
    /\ \A m \in Messages :
        /\ WF_vars(Offer(1, m))
        /\ SF_vars(Hear(2, Say(1, "offer", m)))
        /\ SF_vars(Hear(1, Say(2, "request", m)))
        /\ SF_vars(Hear(2, Say(1, "message", m)))
        /\ SF_vars(Commit(2, m))
        /\ SF_vars(Hear(1, Say(2, "ack", m)))

-----------------------------------------------------------------------------

StateOK ==
    /\ Cardinality(wire) <= InFlight
    /\ store \in [Peers -> Seq(Messages)]
    /\ \A p \in Peers : cursor[p] \in 0..Len(store[p])
    /\ pending \in [Peers -> SUBSET Messages]
    /\ holders \in [Peers -> [Messages -> SUBSET Peers]]
    /\ delivered \in [Peers -> [Messages -> Nat]]

TypeOK == wire \subseteq Record /\ StateOK

AtMostOnce == \A p \in Peers, m \in Messages : delivered[p][m] <= 1

AckedOnlyIfStored == \A r \in wire : r.kind = "ack" => Holds(r.for, r.msg)

NeverOverstates == \A p \in Peers, m \in Messages : \A q \in holders[p][m] : Holds(q, m)

\* Whatever peer 1 holds, its own or carried, reaches peer 2's application, and
\* peer 1 learns that peer 2 has it, and learns it again after any restart.
EveryMessageAcked ==
    \A m \in Messages :
        /\ Holds(1, m) ~> delivered[2][m] = 1
        /\ Holds(1, m) ~> 2 \in holders[1][m]
=============================================================================
