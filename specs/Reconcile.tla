------------------------------ MODULE Reconcile ------------------------------
(***************************************************************************)
(* The exchange, said briefly. An equal digest is an ack of everything in  *)
(* it, a pull is a request for whatever its filter lacks, and holders      *)
(* travel as a set. The state, the wire and the faults are Exchange's.     *)
(***************************************************************************)
EXTENDS Naturals, Sequences

CONSTANTS Peers, Authors, Messages, InFlight, Flaw,
          Spans,     \* each span of timestamps, as the messages that fall in it
          Released,  \* the peers that skip holder sets and pulls
          Reach      \* peers stand in a line, and hear those at most this far off

ASSUME Spans \subseteq SUBSET Messages /\ Released \subseteq Peers /\ Reach >= 1

VARIABLES wire, store, cursor, pending, holders, delivered

MVDS == INSTANCE Exchange

vars == <<wire, store, cursor, pending, holders, delivered>>

Holds(p, m) == MVDS!Holds(p, m)
Held(p, s) == {m \in s : Holds(p, m)}

\* The peers that p knows to hold everything that it holds in s, itself included.
Known(p, s) == {q \in Peers : \A m \in Held(p, s) : q = p \/ q \in holders[p][m]}

\* What p's count and sum stand for.
Summed(p, s) ==
    IF Flaw = "digest before commit" THEN Held(p, s) \cup (pending[p] \cap s) ELSE Held(p, s)

Hears(p, r) == r.from # p /\ r.from <= p + Reach /\ p <= r.from + Reach
Heard(p, kinds) == {r \in wire : r.kind \in kinds /\ Hears(p, r)}

Air(r) == MVDS!Send(r) /\ UNCHANGED <<store, cursor, pending, holders, delivered>>

\* p takes every one of `peers` to hold every one of `messages`.
Learn(p, peers, messages) ==
    holders' = [holders EXCEPT ![p] =
        [m \in Messages |-> IF m \in messages THEN (@[m] \cup peers) \ {p} ELSE @[m]]]

-----------------------------------------------------------------------------
(* Digests and holder sets *)

Digest(p, s, set) ==
    Air([kind |-> "digest", from |-> p, span |-> s, held |-> Summed(p, s), holders |-> set])

PlainDigest(p, s) == Digest(p, s, {})
HolderDigest(p, s) == p \notin Released /\ Digest(p, s, Known(p, s))

Equal(p, r) == r.held = Held(p, r.span)

OnDigest(p, r) ==
    /\ LET set == IF p \in Released THEN {} ELSE r.holders
       IN  IF Equal(p, r) THEN Learn(p, {r.from} \cup set, r.held)
           ELSE IF Flaw = "merge unequal" THEN Learn(p, set \ {r.from}, Held(p, r.span))
           ELSE UNCHANGED holders
    /\ UNCHANGED <<wire, store, cursor, pending, delivered>>

\* A peer may send a digest at any moment, but has to in only two cases. The
\* first is while some peer is not known to hold all that it holds.
Advertise(p, s) == Known(p, s) # Peers /\ HolderDigest(p, s)

\* The second is on hearing an equal digest that names fewer holders than it
\* knows. Otherwise the first to know them all would fall silent with the news.
Answer(p, r) ==
    /\ Equal(p, r) /\ ~(Known(p, r.span) \subseteq r.holders)
    /\ Flaw # "never answer"
    /\ HolderDigest(p, r.span)

-----------------------------------------------------------------------------
(* Pulls *)

\* The least that p's filter matches under any salt. With a single salt,
\* messages that collide once collide every time.
Tightest(p, s) == IF Flaw = "one salt" /\ Held(p, s) # {} THEN s ELSE Held(p, s)
Filters(p, s) == {f \in SUBSET s : Tightest(p, s) \subseteq f}

\* A count and a sum do not say who lacks what, so any unequal digest will do.
Pull(p, r, filter) ==
    /\ p \notin Released /\ ~Equal(p, r)
    /\ Air([kind |-> "pull", from |-> p, to |-> r.from, span |-> r.span, filter |-> filter])

\* One message a step. A pull that is heard again yields the others.
OnPull(p, r, m) ==
    /\ p \notin Released /\ r.to = p
    /\ m \in Held(p, r.span) \ r.filter
    /\ Air(MVDS!Say(p, "message", m))

AckByFilter(p, r) ==
    /\ Flaw = "filter acks"
    /\ Learn(p, {r.from}, Held(p, r.span) \cap r.filter)
    /\ UNCHANGED <<wire, store, cursor, pending, delivered>>

\* A message is kept whoever pulled it, and earns no ack of its own.
Overhear(p, r) ==
    /\ Learn(p, {r.from}, {r.msg})
    /\ pending' = IF Holds(p, r.msg) THEN pending ELSE [pending EXCEPT ![p] = @ \cup {r.msg}]
    /\ UNCHANGED <<wire, store, cursor, delivered>>

Keep(p, m) ==
    /\ m \in pending[p]
    /\ MVDS!Save(p, m)
    /\ pending' = [pending EXCEPT ![p] = @ \ {m}]
    /\ UNCHANGED <<wire, cursor, holders, delivered>>

-----------------------------------------------------------------------------

\* No offers, requests or acks.
Brief ==
    \/ \E p \in Authors, m \in Messages : MVDS!Publish(p, m)
    \/ MVDS!Lose
    \/ \E p \in Peers :
        \/ \E s \in Spans : HolderDigest(p, s)
        \/ \E r \in Heard(p, {"digest"}) : OnDigest(p, r) \/ \E f \in Filters(p, r.span) : Pull(p, r, f)
        \/ \E r \in Heard(p, {"pull"}) : AckByFilter(p, r) \/ \E m \in Messages : OnPull(p, r, m)
        \/ \E r \in Heard(p, {"message"}) : Overhear(p, r)
        \/ \E m \in Messages : Keep(p, m)
        \/ MVDS!FailCommit(p) \/ MVDS!Restart(p)

\* What released peers say, and what the others may say to them.
Plain ==
    \E p \in Peers :
        \/ \E s \in Spans : PlainDigest(p, s)
        \/ \E m \in Messages : MVDS!Offer(p, m) \/ MVDS!Push(p, m) \/ MVDS!PassOn(p, m) \/ MVDS!Commit(p, m)
        \/ \E r \in Heard(p, {"offer", "request", "message", "ack"}) : MVDS!Hear(p, r)

\* No other step depends on a cursor, so reading at once only saves states.
Read == \E p \in Peers : MVDS!Read(p)
AllRead == \A p \in Peers : cursor[p] = Len(store[p])

BriefSpec == MVDS!Init /\ [][Read \/ (AllRead /\ Brief)]_vars
MixedSpec == MVDS!Init /\ [][Read \/ (AllRead /\ (Brief \/ Plain))]_vars

(***************************************************************************)
(* Fair loss, as in Exchange: a record that is sent again and again is     *)
(* heard again and again, and so with commits. Of pulls that are made      *)
(* again and again, some have no false positive. Each condition covers all *)
(* peers at once, which keeps TLC quick, and so counts only the steps that *)
(* bring somebody news.                                                    *)
(***************************************************************************)
PullNews(p, r) == ~(r.held \subseteq Held(p, r.span)) /\ Pull(p, r, Tightest(p, r.span))
ServeNews(p, r) == \E m \in Messages : ~Holds(r.from, m) /\ OnPull(p, r, m)
HearNews(p, r) == ~Holds(p, r.msg) /\ Overhear(p, r)
AnswerNews(p, r) == ~(Known(p, r.span) \subseteq Known(r.from, r.span)) /\ Answer(p, r)

FairSpec ==
    /\ BriefSpec
    /\ WF_vars(Read)
    /\ \A p \in Peers, s \in Spans : WF_vars(Advertise(p, s))
    /\ SF_vars(\E p \in Peers : \E r \in Heard(p, {"digest"}) : PullNews(p, r))
    /\ SF_vars(\E p \in Peers : \E r \in Heard(p, {"pull"}) : ServeNews(p, r))
    /\ SF_vars(\E p \in Peers : \E r \in Heard(p, {"message"}) : HearNews(p, r))
    /\ SF_vars(\E p \in Peers, m \in Messages : Keep(p, m))
    /\ SF_vars(\E p \in Peers : \E r \in Heard(p, {"digest"}) : AnswerNews(p, r))
    /\ SF_vars(\E p \in Peers : \E r \in Heard(p, {"digest"}) : OnDigest(p, r))

-----------------------------------------------------------------------------

Digests == [kind : {"digest"}, from : Peers, span : Spans, held : SUBSET Messages, holders : SUBSET Peers]
Pulls == [kind : {"pull"}, from : Peers, to : Peers, span : Spans, filter : SUBSET Messages]

TypeOK ==
    /\ \A r \in wire : r \in Digests \/ r \in Pulls \/ r \in MVDS!Record
    /\ MVDS!StateOK

AtMostOnce == MVDS!AtMostOnce
NeverOverstates == MVDS!NeverOverstates

\* A digest is an ack by its sender and by everyone in its holder set.
AckedOnlyIfStored ==
    /\ MVDS!AckedOnlyIfStored
    /\ \A r \in wire : r.kind = "digest" => \A q \in {r.from} \cup r.holders, m \in r.held : Holds(q, m)

Published(m) == \E p \in Authors : Holds(p, m)

\* Every message reaches every application, even if no fault ever stops.
EveryMessageSpreads == \A m \in Messages : Published(m) ~> \A p \in Peers : delivered[p][m] = 1

\* Every peer, and so the author, comes to know every holder for good. This needs
\* restarts to stop: a carrier could forget the holders each time before it is asked.
Remembers == \A p \in Peers, m \in Messages : holders[p][m] \subseteq holders'[p][m]
EveryHolderKnown ==
    <>[][Remembers]_vars =>
        <>[](\A m \in Messages : Published(m) => \A p \in Peers : holders[p][m] = Peers \ {p})
=============================================================================
