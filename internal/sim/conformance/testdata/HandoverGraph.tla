--------------------------- MODULE HandoverGraph ---------------------------
(* Prints each transition of Handover, with what each member concludes from *)
(* what it holds. handover.sh makes a graph of the lines.                   *)
EXTENDS Handover, TLC

RECURSIVE Bits(_)
Bits(S) == IF S = {} THEN 0 ELSE 2 ^ (Max(S) - 1) + Bits(S \ {Max(S)})
Bit(b) == IF b THEN 1 ELSE 0
Code == [past |-> 0, current |-> 1, ahead |-> 2, rival |-> 3, split |-> 4, untrusted |-> 5]
Row(n, F(_)) == SubSeq([i \in 1..n |-> F(i)], 1, n)

Terms(h) == <<H(h).signer, Bits(H(h).removed), H(h).op, H(h).epoch, H(h).appointed>>
Member(m) ==
    <<at[m], Bits(held[m]), Bits(LeadsOf(m)), Bit(MustJoin(m))>>
        \o Row(Len(issued), LAMBDA h : Code[Relate(m, h)])
Shown == <<Row(Len(issued), Terms), Row(Cardinality(Members), Member)>>
Hidden == <<orders, Row(Cardinality(Members), LAMBDA m :
                        <<former[m], Bits({4 * (s[1] - 1) + s[2] : s \in appointments[m]})>>)>>

Log(step) == PrintT(ToString(<<"|", Shown, "|", Hidden, "|", step, "|", Shown', "|", Hidden', "|">>))

\* The leads follow as soon as they can, which keeps the graph small. The others take their time.
Eager == {m \in Leads \ Rogues : Followable(m) # {}}

GraphNext ==
    IF Eager # {} THEN Follow(Max(Eager)) /\ Log(<<"follow", Max(Eager)>>)
    ELSE \E m \in Members :
        \/ Follow(m) /\ Log(<<"follow", m>>)
        \/ NewOperation(m) /\ Log(<<"operation", m>>)
        \/ Join(m) /\ Log(<<"join", m>>)
        \/ \E x \in Members : Remove(m, x) /\ Log(<<"remove", m, x>>)
        \/ m \in Rogues /\ \E removed \in SUBSET Members, op \in {0, NextOp(50)} :
            Forge(m, removed, op) /\ Log(<<"forge", m, Bits(removed), op>>)
        \/ \E a \in Members \ {m} :
            \/ \E h \in held[a] : GiveHandover(a, m, h) /\ Log(<<"handover", m, h>>)
            \/ \E s \in appointments[a] : GiveAppointment(a, m, s) /\ Log(<<"appointment", m, s[1], s[2]>>)
=============================================================================
