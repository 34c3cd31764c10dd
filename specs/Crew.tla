-------------------------------- MODULE Crew --------------------------------
(***************************************************************************)
(* The flood and the exchange together. A beacon reaches a view over the   *)
(* radio, or as a message read from the store, or both, in either order.   *)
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

Deliver(p) ==
    /\ MVDS!Read(p)
    /\ LET b == MVDS!Unread(p)
       IN  /\ Arrive(p, b)
           /\ IF Flaw = "guard only the flood" THEN Show(p, b) ELSE Accept(p, b)
    /\ UNCHANGED <<made, air, seen, relays>>

Next ==
    \/ Radio!Next /\ UNCHANGED mvdsVars
    \/ MVDS!Sync /\ UNCHANGED radioVars
    \/ \E g \in Gateways, s \in Sources : Bridge(g, s)
    \/ \E p \in Peers : Deliver(p)

Spec == Radio!Init /\ MVDS!Init /\ [][Next]_vars

-----------------------------------------------------------------------------

TypeOK == Radio!TypeOK /\ MVDS!TypeOK
BoundedRelay == Radio!BoundedRelay
AtMostOnce == MVDS!AtMostOnce
AckedOnlyIfStored == MVDS!AckedOnlyIfStored
NeverOverstates == MVDS!NeverOverstates
=============================================================================
