------------------------------ MODULE Handover ------------------------------
(***************************************************************************)
(* A crew changes its secret, with stragglers, rival leads and crashes.    *)
(*                                                                         *)
(* A secret is named by its handover's place in `issued`, and the crew's   *)
(* first is 0. That number also stands for the random topic and salt that  *)
(* break ties: handovers made apart are issued in either order, so either  *)
(* may win.                                                                *)
(*                                                                         *)
(* Each statement crosses on its own, and nobody is obliged to take one.   *)
(* So it may be lost, late or overtaken, on any topology.                  *)
(***************************************************************************)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Members,   \* numbers; the founder is 1
          Leads,     \* the founder, and those whom everyone knows it to have appointed
          Deputies,  \* those whom the founder may appoint later
          Rogues,    \* leads that sign whatever they like once they are removed
          Authors,   \* each writes one text, which bears its name
          Gone,      \* those who may stop for good at any moment
          Orders,    \* how many handovers people ask for; those that join rivals are extra
          MaxFormer,
          Flaw

ASSUME /\ 1 \in Leads /\ Rogues \subseteq Leads
       /\ Leads \cup Deputies \cup Authors \cup Gone \subseteq Members

VARIABLES issued,        \* every handover so far
          orders,        \* how many of them were asked for
          at,            \* at[m]: m's secret
          former,        \* former[m]: its former secrets, newest first
          held,          \* held[m]: the handovers on its disk
          appointments,  \* appointments[m]: the <<by, of>> on its disk
          live,          \* live[m]: the texts of its current operation
          archive,       \* archive[m]: the <<text, operation>> of its past ones
          acked,         \* acked[m]: who m knows to hold its text in the current operation
          plan,          \* plan[m]: the switch that m is making; all that is only in memory
          written,       \* the texts accepted so far (history only)
          settled        \* those that another who stayed held when their author moved on (history only)

statementVars == <<issued, orders, held, appointments>>
positionVars == <<at, former>>
textVars == <<live, archive, acked, written, settled>>
vars == <<statementVars, positionVars, textVars, plan>>

Range(s) == {s[i] : i \in DOMAIN s}
Max(S) == CHOOSE x \in S : \A y \in S : y <= x

\* An operation is 10 * number + salt. `barred` is history only: everyone removed by the
\* handover or by one that it descends from, whatever its terms say.
First == [signer |-> 1, removed |-> {}, op |-> 0, epoch |-> 0, appointed |-> 0, barred |-> {}]
H(h) == IF h = 0 THEN First ELSE issued[h]
NextOp(op) == 10 * (op \div 10 + 1) + Len(issued) + 1

\* Whoever can open a handover is taken to have heard it.
Knows(m, h) == m \notin H(h).removed \/ m = H(h).signer

Idle == [to |-> 0, texts |-> {}, op |-> 0]

Init ==
    /\ issued = <<>> /\ orders = 0
    /\ at = [m \in Members |-> 0]
    /\ former = [m \in Members |-> <<>>]
    /\ held = [m \in Members |-> {}]
    /\ appointments = [m \in Members |-> {<<1, l>> : l \in Leads \ {1}}]
    /\ live = [m \in Members |-> {}]
    /\ archive = [m \in Members |-> {}]
    /\ acked = [m \in Members |-> {}]
    /\ plan = [m \in Members |-> Idle]
    /\ written = {} /\ settled = {}

-----------------------------------------------------------------------------
(* The rules, as one member applies them to what it holds.                 *)

Removed(m) == H(at[m]).removed
Barred(m) == IF Flaw = "trust removed leads" THEN {} ELSE Removed(m)
Appointees(m, by) == {a[2] : a \in {a \in appointments[m] : a[1] = by}}

RECURSIVE Reach(_, _)
Reach(m, S) ==
    LET more == S \cup UNION {Appointees(m, l) : l \in S \ Barred(m)}
    IN IF more = S THEN S ELSE Reach(m, more)

LeadsOf(m) == Reach(m, {H(at[m]).signer}) \ Barred(m)

\* The total order of handovers.
Rank(h) == ((Cardinality(H(h).removed) * 100 + H(h).op) * 100 + H(h).epoch) * 10 + h

\* Whoever follows a handover trusts only its signer and those it appoints. So the handover
\* counts its signer's appointments, and waits for them.
Complete(m, h) ==
    Cardinality(Appointees(m, H(h).signer)) >= H(h).appointed \/ Flaw = "no wait for appointments"

Relate(m, h) ==
    LET p == H(at[m])
        t == H(h)
        removesMore == ~(t.removed \subseteq p.removed)
        keepsRemovals == p.removed \subseteq t.removed
    IN IF h = at[m] THEN "current"
       ELSE IF t.signer \in Barred(m) THEN (IF removesMore THEN "split" ELSE "past")
       ELSE IF t.signer \in t.removed /\ Flaw # "trust removed leads" THEN "past"
       ELSE IF Flaw = "highest epoch" /\ t.epoch > p.epoch THEN "ahead"
       ELSE IF ~removesMore /\ t.op <= p.op /\ Rank(h) <= Rank(at[m]) THEN "past"
       ELSE IF t.signer \notin LeadsOf(m) \/ ~Complete(m, h) THEN "untrusted"
       ELSE IF keepsRemovals /\ (t.op >= p.op \/ p.signer \in t.removed) THEN "ahead"
       ELSE "rival"

Select(m, relations) == {h \in held[m] : Relate(m, h) \in relations}
Followable(m) == {h \in Select(m, {"ahead"}) : m \notin H(h).removed}

MustJoin(m) ==
    /\ Flaw # "never join"
    /\ Select(m, {"rival"}) # {}
    /\ \A h \in Select(m, {"rival"}) : m \notin H(h).removed
    /\ m \in LeadsOf(m)
    /\ Select(m, {"ahead"}) = {}

-----------------------------------------------------------------------------
(* Leads. Issuing only stores a handover: its lead follows like any other. *)

Store(m, terms) ==
    /\ issued' = Append(issued, terms)
    /\ held' = [held EXCEPT ![m] = @ \cup {Len(issued) + 1}]

Issue(m, out, newOp) ==
    LET parents == {at[m]} \cup {h \in Select(m, {"ahead", "rival"}) : m \notin H(h).removed}
        kept == IF Flaw = "join forgets removals" THEN {at[m]} ELSE parents
        removed == out \cup UNION {H(h).removed : h \in kept}
        op == Max({H(h).op : h \in parents})
        others == Appointees(m, m) \cup (LeadsOf(m) \ (removed \cup {m}))
    IN /\ Store(m, [signer |-> m, removed |-> removed,
                    op |-> IF newOp THEN NextOp(op) ELSE op,
                    epoch |-> Max({H(h).epoch : h \in parents}) + 1,
                    appointed |-> Cardinality(others),
                    barred |-> out \cup UNION {H(h).barred : h \in parents}])
       /\ appointments' = [appointments EXCEPT ![m] = @ \cup {<<m, l>> : l \in others}]
       /\ UNCHANGED <<positionVars, textVars, plan>>

Order(m) ==
    /\ orders < Orders /\ orders' = orders + 1
    /\ m \in LeadsOf(m) /\ plan[m] = Idle /\ Followable(m) = {}

Remove(m, x) == x \notin Removed(m) \cup {m} /\ Order(m) /\ Issue(m, {x}, FALSE)
NewOperation(m) == Order(m) /\ Issue(m, {}, TRUE)
Join(m) == plan[m] = Idle /\ MustJoin(m) /\ Issue(m, {}, FALSE) /\ UNCHANGED orders

Appoint(x) ==
    /\ 1 \in LeadsOf(1) /\ x \notin LeadsOf(1) \cup Removed(1)
    /\ appointments' = [appointments EXCEPT ![1] = @ \cup {<<1, x>>}]
    /\ UNCHANGED <<issued, orders, held, positionVars, textVars, plan>>

Everyone(field) == UNION {issued[h][field] : h \in DOMAIN issued}

\* A removed lead names any removals, outbids every epoch, and appoints nobody.
Forge(m, removed, op) ==
    /\ m \in Everyone("removed")
    /\ orders < Orders /\ orders' = orders + 1
    /\ Store(m, [signer |-> m, removed |-> removed, op |-> op, epoch |-> 50,
                 appointed |-> 0, barred |-> removed])
    /\ UNCHANGED <<appointments, positionVars, textVars, plan>>

-----------------------------------------------------------------------------
(* What crosses from a to b.                                               *)

Secrets(m) == {at[m]} \cup Range(former[m])

\* A rogue sends all that it has, under every secret that it has.
Syncs(a, b) == at[a] = at[b] \/ (a \in Rogues /\ Secrets(a) \cap Secrets(b) # {})
Helps(a, b) == Range(former[a]) \cap Secrets(b) # {}

GiveHandover(a, b, h) ==
    /\ h \in held[a] \ held[b]
    /\ IF Syncs(a, b) THEN TRUE ELSE Helps(a, b) /\ h = at[a]
    /\ held' = [held EXCEPT ![b] = @ \cup {h}]
    /\ UNCHANGED <<issued, orders, appointments, positionVars, textVars, plan>>

\* One shortest chain of a's appointments that leads from S to l, past nobody who is out.
RECURSIVE Chain(_, _, _, _)
Chain(a, S, out, l) ==
    LET steps == {s \in appointments[a] : s[1] \in S \ out /\ s[2] \notin S}
    IN IF l \in S \/ steps = {} THEN {}
       ELSE LET rest == Chain(a, S \cup {s[2] : s \in steps}, out, l)
                needed == {s \in steps : s[2] \in {l} \cup {r[1] : r \in rest}}
            IN IF needed = {} THEN {} ELSE rest \cup {CHOOSE s \in needed : TRUE}

\* What a gives under a former secret h: the appointments that make its handover's signer
\* a lead there, and those that the signer has made.
Credentials(a, h) ==
    LET signer == H(at[a]).signer
    IN Chain(a, {H(h).signer}, H(h).removed, signer) \cup {s \in appointments[a] : s[1] = signer}

Offered(a, b) ==
    IF Syncs(a, b) \/ appointments[a] \subseteq appointments[b] THEN appointments[a] \ appointments[b]
    ELSE UNION {Credentials(a, h) : h \in Range(former[a]) \cap Secrets(b)} \ appointments[b]

GiveAppointment(a, b, s) ==
    /\ s \notin appointments[b] /\ s \in Offered(a, b)
    /\ appointments' = [appointments EXCEPT ![b] = @ \cup {s}]
    /\ UNCHANGED <<issued, orders, held, positionVars, textVars, plan>>

GiveText(a, b, t) ==
    /\ at[a] = at[b] /\ t \in live[a] \ live[b]
    /\ live' = [live EXCEPT ![b] = @ \cup {t}]
    /\ UNCHANGED <<statementVars, positionVars, archive, acked, written, settled, plan>>

Ack(a, b) ==
    /\ a # b /\ at[a] = at[b] /\ b \in live[a] /\ a \notin acked[b]
    /\ acked' = [acked EXCEPT ![b] = @ \cup {a}]
    /\ UNCHANGED <<statementVars, positionVars, live, archive, written, settled, plan>>

Meet(a, b) ==
    \/ \E h \in held[a] : GiveHandover(a, b, h)
    \/ \E s \in appointments[a] : GiveAppointment(a, b, s)
    \/ \E t \in live[a] : GiveText(a, b, t)
    \/ Ack(a, b)

-----------------------------------------------------------------------------
(* Following. The first commit stored the handover; Switch is the second.  *)

Write(m) ==
    /\ m \notin written /\ written' = written \cup {m}
    /\ live' = [live EXCEPT ![m] = @ \cup {m}]
    /\ UNCHANGED <<statementVars, positionVars, archive, acked, settled, plan>>

Best(m) == CHOOSE h \in Followable(m) : \A g \in Followable(m) : Rank(g) <= Rank(h)

\* A holder that the handover removes will pass nothing on, so it does not count.
Late(m, h, texts) ==
    LET holders == acked[m] \ (IF Flaw = "removed holders count" THEN {} ELSE H(h).removed)
    IN IF holders = {} /\ Flaw # "no late texts" THEN texts \cap {m} ELSE {}

\* A member may come back to an operation, when the one that it went on to is given up.
Reopened(m, h) == {t \in Authors : <<t, H(h).op>> \in archive[m]}

Holds(m, t) == t \in live[m] \/ \E c \in archive[m] : c[1] = t

Switch(m, h, texts) ==
    LET all == <<at[m]>> \o former[m]
    IN /\ at' = [at EXCEPT ![m] = h]
       /\ former' = [former EXCEPT ![m] = IF Len(all) > MaxFormer THEN SubSeq(all, 1, MaxFormer) ELSE all]
       /\ IF H(h).op = H(at[m]).op THEN UNCHANGED textVars
          ELSE /\ archive' = [archive EXCEPT ![m] = @ \cup (texts \X {H(at[m]).op})]
               /\ live' = [live EXCEPT ![m] = Late(m, h, texts) \cup Reopened(m, h)]
               /\ acked' = [acked EXCEPT ![m] = {}]
               /\ settled' = settled \cup {t \in {m} : \E o \in Members \ (H(h).removed \cup {m}) : Holds(o, t)}
               /\ UNCHANGED written
       /\ UNCHANGED statementVars

\* Only an author has anything to lose, so the others plan and commit in one step.
Follow(m) ==
    /\ plan[m] = Idle /\ Followable(m) # {}
    /\ IF m \notin Authors THEN Switch(m, Best(m), live[m]) /\ UNCHANGED plan
       ELSE /\ plan' = [plan EXCEPT ![m] = [to |-> Best(m), op |-> H(at[m]).op,
                            texts |-> IF Flaw \in {"texts read early", "two commits"} THEN live[m] ELSE {}]]
            /\ IF Flaw = "two commits" THEN Switch(m, Best(m), {})
               ELSE UNCHANGED <<statementVars, positionVars, textVars>>

Commit(m) ==
    /\ plan[m] # Idle /\ plan' = [plan EXCEPT ![m] = Idle]
    /\ IF Flaw = "two commits"
       THEN /\ archive' = [archive EXCEPT ![m] = @ \cup (plan[m].texts \X {plan[m].op})]
            /\ live' = [live EXCEPT ![m] = @ \cup Late(m, at[m], plan[m].texts)]
            /\ UNCHANGED <<statementVars, positionVars, acked, written, settled>>
       ELSE Switch(m, plan[m].to, IF Flaw = "texts read early" THEN plan[m].texts ELSE live[m])

Crash(m) ==
    /\ plan[m] # Idle /\ plan' = [plan EXCEPT ![m] = Idle]
    /\ UNCHANGED <<statementVars, positionVars, textVars>>

Next ==
    \/ \E m \in Members : NewOperation(m) \/ Join(m) \/ Follow(m)
    \/ \E a, b \in Members : a # b /\ (Remove(a, b) \/ Meet(a, b))
    \/ \E x \in Deputies : Appoint(x)
    \/ \E m \in Rogues, removed \in SUBSET Members : \E op \in {0, NextOp(50)} : Forge(m, removed, op)
    \/ \E m \in Authors : Write(m) \/ Commit(m) \/ Crash(m)

Spec == Init /\ [][Next]_vars

\* A part of Spec that is small enough for more members. They follow as soon as they can,
\* and appointments spread at once, so only handovers are lost or late.
PromptNext ==
    LET ready == {m \in Members : Followable(m) # {}}
        gifts == {g \in Members \X Members : Offered(g[1], g[2]) # {}}
        g == CHOOSE g \in gifts : TRUE
    IN IF ready # {} THEN Follow(Max(ready)) \/ Commit(Max(ready))
       ELSE IF gifts # {} THEN GiveAppointment(g[1], g[2], CHOOSE s \in Offered(g[1], g[2]) : TRUE)
       ELSE Next

PromptSpec == Init /\ [][PromptNext]_vars

\* Nothing is asked of a member that anyone has removed.
Staying == Members \ (Gone \cup Everyone("removed"))

\* Each of these steps can be taken only finitely often, so one condition is fair to them all.
Progress ==
    \E a \in Staying : Join(a) \/ (a \notin Authors /\ Follow(a)) \/ \E b \in Staying \ {a} : Meet(a, b)

\* An author may crash for ever, but not in every switch.
FairSpec == Spec /\ WF_vars(Progress) /\ \A m \in Authors : WF_vars(Follow(m)) /\ SF_vars(Commit(m))

-----------------------------------------------------------------------------

TypeOK ==
    /\ Len(issued) < 10  \* which Rank and NextOp rely on
    /\ \A m \in Members :
        /\ held[m] \subseteq DOMAIN issued /\ Secrets(m) \subseteq held[m] \cup {0}
        /\ Len(former[m]) <= MaxFormer
        /\ appointments[m] \subseteq Members \X Members
        /\ live[m] \subseteq written /\ acked[m] \subseteq Members

\* No member learns a secret that descends from its removal, unless it has made that secret
\* up. Nobody is ever under such a one.
Excluded ==
    /\ \A h \in DOMAIN issued : \A x \in H(h).barred \ {H(h).signer} : ~Knows(x, h)
    /\ \A m \in Members : \A x \in H(at[m]).barred : ~Knows(x, at[m])

RemovalsStand == [][\A m \in Members : Removed(m) \subseteq Removed(m)']_vars

\* Nobody goes round in a circle.
Forward == [][\A m \in Members : at'[m] # at[m] => Rank(at[m])' > Rank(at[m])]_vars

\* An accepted text is on its author's disk, or in the hands of a switch that is under way.
TextKept == \A t \in written : Holds(t, t) \/ t \in plan[t].texts

Together == \A a, b \in Staying : at[a] = at[b]

\* A lead that one side has removed has itself removed someone whom that side keeps.
Split == \E m \in Staying, h \in DOMAIN issued : Relate(m, h) = "split"

\* A text that nobody else held is with all who stay, in their current operation.
Arrived == \A t \in (written \cap Staying) \ settled : \A m \in Staying : t \in live[m]

\* These need a lead who stays, whom the others' leads trust, and a secret in common.
OneSecret == <>[](Together \/ Split)
TextArrives == <>[](Arrived \/ Split)

\* The same as invariants, which TLC checks much faster. Only a crash leads back to an
\* earlier state, so a fair behaviour comes to rest.
Busy == ENABLED Progress \/ \E m \in Authors : Followable(m) # {}
TogetherAtRest == Together \/ Busy
OneSecretAtRest == Split \/ TogetherAtRest
TextArrivesAtRest == Arrived \/ Split \/ Busy
=============================================================================
