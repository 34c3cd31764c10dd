-------------------------------- MODULE Flood -------------------------------
(***************************************************************************)
(* Beacons flooded over a radio.                                           *)
(*                                                                         *)
(* Nothing ever leaves `air`, and nobody is obliged to hear what is in it. *)
(* So a frame may be lost, late, repeated or overtaken, on any topology.   *)
(* A relay that waits looks like a late frame, and one that is cancelled   *)
(* like a lost one, so relaying needs no step of its own.                  *)
(***************************************************************************)
EXTENDS View

CONSTANTS Sources,  \* the members that make beacons
          HopLimit

ASSUME Sources \subseteq Members /\ HopLimit \in Nat

VARIABLES air,    \* every frame sent so far
          seen,   \* seen[m]: the beacons in m's seen table
          relays  \* relays[m][b]: how often m has relayed b (history only)

vars == <<viewVars, air, seen, relays>>

Frame(b, hops) == [beacon |-> b, hops |-> hops]

Init ==
    /\ ViewInit
    /\ air = {}
    /\ seen = [m \in Members |-> {}]
    /\ relays = [m \in Members |-> [b \in Beacon |-> 0]]

Remember(m, b) == seen' = [seen EXCEPT ![m] = @ \cup {b}]

\* Whoever starts a flood remembers it, and so ignores its echoes.
Launch(m, b) == air' = air \cup {Frame(b, 0)} /\ Remember(m, b)

Announce(s) ==
    /\ made[s] < MaxTS
    /\ made' = [made EXCEPT ![s] = @ + 1]
    /\ Launch(s, [src |-> s, ts |-> made'[s]])
    /\ UNCHANGED <<view, newest, relays>>

\* The view has no say in this: a stale beacon is relayed like any other.
Relay(m, f) ==
    IF f.hops < HopLimit \/ Flaw = "no hop limit"
    THEN /\ air' = air \cup {Frame(f.beacon, f.hops + 1)}
         /\ relays' = [relays EXCEPT ![m][f.beacon] = @ + 1]
    ELSE UNCHANGED <<air, relays>>

Known(m, b) == b \in seen[m] /\ Flaw # "no seen table"

HearNew(m, f) ==
    /\ ~Known(m, f.beacon)
    /\ Arrive(m, f.beacon)
    /\ Remember(m, f.beacon)
    /\ Accept(m, f.beacon)
    /\ Relay(m, f)
    /\ UNCHANGED made

HearAgain(m, f) ==
    /\ Known(m, f.beacon)
    /\ Arrive(m, f.beacon)
    /\ UNCHANGED <<made, view, air, seen, relays>>

Next ==
    \/ \E s \in Sources : Announce(s)
    \/ \E m \in Members, f \in air : HearNew(m, f) \/ HearAgain(m, f)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------

TypeOK ==
    /\ ViewTypeOK
    /\ \A f \in air : f \in [beacon : Beacon, hops : Nat]
    /\ seen \in [Members -> SUBSET Beacon]
    /\ relays \in [Members -> [Beacon -> Nat]]

\* A flood dies out: no frame passes the hop limit, and a member relays a
\* beacon at most once, and only one that it remembers.
BoundedRelay ==
    /\ \A f \in air : f.hops <= HopLimit
    /\ \A m \in Members, b \in Beacon : relays[m][b] <= IF b \in seen[m] THEN 1 ELSE 0
=============================================================================
