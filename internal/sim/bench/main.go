// Bench prints every simulated figure in docs/performance.md, as Markdown,
// and draws its plots.
package main

import (
	"cmp"
	"flag"
	"log"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// part is a piece of the bench that can be run alone.
type part struct {
	name, group string
	firstSeed   uint64
	seeds       uint
	run         func()
}

// The protocol is tuned on seeds below those of the load group.
var parts = []part{
	{"small", "", 1, 100, smallCrews},
	{"messages", "", 1, 100, messages},
	{"capacity", "", 1, 10, capacity},
	{"hubs", "", 1, 1, hubs},
	{"rollcall", "load", 101, 10, rollCalls},
	{"strangers", "load", 101, 10, strangers},
	{"backlog", "load", 101, 100, backlogs},
	{"chat", "load", 101, 10, chats},
	{"sos", "load", 101, 100, calls},
	{"meshtastic", "load", 101, 10, againstMeshtastic},
	{"radios", "load", 101, 10, otherRadios},
	{"repeaters", "load", 101, 10, repeaters},
	{"handovers", "load", 101, 10, handovers},
	{"plans", "load", 101, 10, plans},
}

func (p part) named(name string) bool { return name == p.name || name == p.group }

var (
	seedCount = flag.Uint("seeds", 0, "seeds for each figure (default 100 for small, messages, backlog and sos, and otherwise 10)")
	firstSeed = flag.Uint64("first", 0, "the first `seed` (default 1, or 101 under load)")
	plots     = flag.String("plots", "", "write capacity.svg (part capacity) and rollcall.svg (part meshtastic) to this `directory`")
	only      = flag.String("only", "", "run these `parts`, with commas between: small, messages, capacity, hubs, and load or any of\n"+
		"its rollcall, strangers, backlog, chat, sos, meshtastic, radios, repeaters, handovers and plans")
)

// seeds are those of the part that is running.
var seeds []uint64

func main() {
	flag.Parse()
	log.SetFlags(log.Ltime)
	debug.SetGCPercent(400)
	asked := strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })
	for _, name := range asked {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.named(name) }) {
			log.Fatalf("there is no part %q; -h lists them", name)
		}
	}
	for _, p := range parts {
		if len(asked) > 0 && !slices.ContainsFunc(asked, p.named) {
			continue
		}
		seeds = nil
		for i := range uint64(cmp.Or(*seedCount, p.seeds)) {
			seeds = append(seeds, cmp.Or(*firstSeed, p.firstSeed)+i)
		}
		began := time.Now()
		p.run()
		log.Printf("part %s took %v", p.name, time.Since(began).Round(time.Second))
	}
}
