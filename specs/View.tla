-------------------------------- MODULE View --------------------------------
(***************************************************************************)
(* What each member believes about where the others are, and the one guard *)
(* through which every route updates it.                                   *)
(*                                                                         *)
(* A beacon is a source and a ts. A source never uses a ts twice, so the   *)
(* ts stands for the position too. Zero means "none yet".                  *)
(***************************************************************************)
EXTENDS Naturals

CONSTANTS Members,
          MaxTS,  \* how many beacons a source may make
          Flaw    \* "none", or a rule to break, to show that a check can fail

VARIABLES made,   \* made[s]: the last ts that s used
          view,   \* view[m][s]: the ts of the position that m shows for s
          newest  \* newest[m][s]: the highest ts of s to reach m (history only)

viewVars == <<made, view, newest>>

Beacon == [src : Members, ts : 1..MaxTS]

ViewTypeOK ==
    LET Row == [Members -> 0..MaxTS]
    IN  made \in Row /\ view \in [Members -> Row] /\ newest \in [Members -> Row]

ViewInit ==
    LET blank == [s \in Members |-> 0]
    IN  made = blank /\ view = [m \in Members |-> blank] /\ newest = view

\* Beacon b gets as far as m, whatever m then does with it.
Arrive(m, b) ==
    newest' = IF b.src # m /\ b.ts > newest[m][b.src]
              THEN [newest EXCEPT ![m][b.src] = b.ts]
              ELSE newest

Show(m, b) == view' = IF b.src = m THEN view ELSE [view EXCEPT ![m][b.src] = b.ts]

\* The guard. A slow route can bring an old beacon after a new one.
Accept(m, b) ==
    IF b.ts > view[m][b.src] \/ Flaw = "no guard" THEN Show(m, b) ELSE UNCHANGED view

-----------------------------------------------------------------------------

\* A position never goes backwards.
Monotonic == [][\A m, s \in Members : view[m][s] <= view'[m][s]]_view

\* A view shows nothing newer than what was made and arrived, and only of others.
Sound ==
    \A m \in Members :
        /\ view[m][m] = 0
        /\ \A s \in Members : view[m][s] <= newest[m][s] /\ newest[m][s] <= made[s]

\* Nothing newer than the view has ever arrived.
Freshest == \A m, s \in Members : newest[m][s] <= view[m][s]
=============================================================================
