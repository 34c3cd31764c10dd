package crew

import (
	"encoding/binary"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
)

const viewPrefix = "crew/view/"

// viewKey names a source of the view in the store's State.
func viewKey(s beacons.Source) string { return fmt.Sprintf("%s%06x", viewPrefix, uint32(s)) }

// save adds to the next commit a source's beacon, when it was last heard, and how.
func (p *positions) save(source beacons.Source) {
	s := p.sightings[source]
	value := appendField(nil, p.latest(source).Bytes())
	value = binary.AppendUvarint(value, uint64(timestamp(p.clock.dateOf(s.heard))))
	p.core.Put(viewKey(source), append(value, s.via...))
}

// restore reads what save wrote, and skips a value that is damaged.
func (p *positions) restore(state map[string][]byte) {
	for _, value := range withPrefix(state, viewPrefix) {
		r := reader{data: value}
		b, err := beacons.Parse(r.field())
		if err != nil {
			continue
		}
		p.accept(b, "")
		if p.latest(b.Source).TS == b.TS {
			s := p.sightings[b.Source]
			s.heard, s.via, s.advanced = p.clock.moment(timeOf(int64(r.uvarint()))), Via(r.rest()), 0
		}
	}
}
