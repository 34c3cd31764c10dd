#!/bin/sh
# Usage: handover.sh path/to/tla2tools.jar
#
# Writes the graphs of specs/Handover.tla beside this script.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/tla2tools.jar"
cp "$here/HandoverGraph.tla" "$here/../../../../specs/Handover.tla" "$work"
cd "$work"

# graph NAME NODES CONSTANTS
graph() {
	echo "INIT Init NEXT GraphNext CONSTANTS Leads = {1, 2} Deputies = {} Authors = {} Gone = {}
		MaxFormer = 4 Flaw = \"none\" Members = {$(seq -s, "$2")} $3" >HandoverGraph.cfg
	nice java -XX:+UseParallelGC -Djava.io.tmpdir="$work" -cp tla2tools.jar tlc2.TLC -workers 1 -deadlock HandoverGraph.tla >log
	grep 'distinct states found, 0 states left' log
	sed -n '/^"<</{s/[\\ ]//g; s/<</[/g; s/>>/]/g; p;}' log | awk -F',?"[|]",?' -v nodes="$2" '
		function number(shown, hidden) {
			if (!((shown, hidden) in id)) { id[shown, hidden] = n + 0; states[n++] = shown }
			return id[shown, hidden]
		}
		{
			from = number($2, $3)
			edge = "[" from "," substr($4, 2, length($4) - 2) "," number($5, $6) "]"
			if (!seen[edge]++) edges[e++] = edge
		}
		END {
			print "{\"method\": \"Every state and transition of HandoverGraph.tla, printed by TLC and numbered by handover.sh. State 0 is the initial one.\","
			print "\"conventions\": \"Members and handovers count from 1, and a set of them is a bit mask. A state is [handovers,members]. A handover is [signer,removed,operation,epoch,appointed]. A member is [secret,held,leads,must join,relation of each handover...]. An edge is [from,action,member,args...,to].\","
			print "\"nodes\": " nodes ", \"states\": ["
			for (i = 0; i < n; i++) print states[i] (i < n - 1 ? "," : "], \"edges\": [")
			for (i = 0; i < e; i++) print edges[i] (i < e - 1 ? "," : "]}")
		}' | gzip -9n >"$here/handover_$1.json.gz"
}

graph rivals 3 'Rogues = {} Orders = 2'
graph rogue 2 'Rogues = {2} Orders = 3'
