-------------------------------- MODULE Crew --------------------------------
(***************************************************************************)
(* The flood and the exchange together. A beacon reaches a view over the   *)
(* radio, or as an MVDS message, or both, in either order.                 *)
(* Both routes end in View's Accept.                                       *)
(***************************************************************************)
EXTENDS View

CONSTANTS Sources, HopLimit,
          Peers,     \* the members that also run the exchange
          Gateways,  \* the peers that pass what they hear by radio on to it
          InFlight

ASSUME Gateways \subseteq Peers /\ Peers \subseteq Members

VARIABLES air, seen, relays,
          wire, store, cursor, pending, holders, delivered

Radio == INSTANCE Flood
MVDS == INSTANCE Exchange WITH Messages <- [src : Sources, ts : 1..MaxTS], Authors <- Gateways

radioVars == <<viewVars, air, seen, relays>>
mvdsVars == <<wire, store, cursor, pending, holders, delivered>>
vars == <<radioVars, mvdsVars>>

\* A gateway publishes the freshest beacon that it has of some source.
Bridge(g, s) ==
    /\ view[g][s] > 0
    /\ MVDS!Publish(g, [src |-> s, ts |-> view[g][s]])
    /\ UNCHANGED radioVars

Take(p, b) ==
    /\ Arrive(p, b)
    /\ IF Flaw = "guard only the flood" THEN Show(p, b) ELSE Accept(p, b)
    /\ UNCHANGED <<made, air, seen, relays>>

\* A live message is used as soon as it is heard, and as often.
TakeLive(p) ==
    /\ \E r \in wire : r.kind = "message" /\ r.from # p /\ Take(p, r.msg)
    /\ UNCHANGED mvdsVars

\* A stored one is used once, but perhaps much later.
TakeStored(p) == MVDS!Read(p) /\ Take(p, MVDS!Unread(p))

Next ==
    \/ Radio!Next /\ UNCHANGED mvdsVars
    \/ MVDS!Sync /\ UNCHANGED radioVars
    \/ \E g \in Gateways, s \in Sources : Bridge(g, s)
    \/ \E p \in Peers : TakeLive(p) \/ TakeStored(p)

Spec == Radio!Init /\ MVDS!Init /\ [][Next]_vars

-----------------------------------------------------------------------------

TypeOK == Radio!TypeOK /\ MVDS!TypeOK
BoundedRelay == Radio!BoundedRelay
AtMostOnce == MVDS!AtMostOnce
AckedOnlyIfStored == MVDS!AckedOnlyIfStored
NeverOverstates == MVDS!NeverOverstates
=============================================================================
