package storm

import (
	"errors"
	"time"

	"github.com/posse-mesh/posse/internal/sim/host"
)

// weather is how the links and disks misbehave. The zero value is calm.
type weather struct {
	loss, duplication, lateness float64
	delay                       time.Duration // the most that a late frame is late
	cut                         map[[2]int]bool
	noGossip                    bool // only mail crosses IP
	diskFaults                  float64
	diskTime                    time.Duration // the most that a write takes
	// crashes is the chance that a node dies just after a commit or a pull.
	crashes float64
}

func (w *world) drawWeather() weather {
	return weather{
		loss: pick(w, 0, 0.1, 0.3, 0.5), duplication: pick(w, 0, 0.1, 0.4), lateness: pick(w, 0, 0.1, 0.5),
		delay: pick(w, time.Second, time.Minute, 10*time.Minute), cut: map[[2]int]bool{},
		diskFaults: pick(w, 0, 0, 0.02, 0.3), diskTime: pick(w, time.Millisecond, 100*time.Millisecond, 3*time.Second),
		crashes: pick(w, 0, 0.002, 0.02),
	}
}

var errDisk = errors.New("the disk failed")

func (w *world) disk(n *node) (time.Duration, error) {
	took := time.Millisecond + w.upTo(w.weather.diskTime)
	if w.chance(w.weather.diskFaults) || w.clock.Now() < n.fullUntil {
		n.diskFailed = true
		return took, errDisk
	}
	return took, nil
}

// strike brings one fault.
func (w *world) strike() {
	n := pick(w, w.nodes...)
	switch w.rand.IntN(8) {
	case 0:
		w.crash(n)
	case 1:
		other := pick(w, w.nodes...)
		w.log("m%d is not heard by m%d", n.number, other.number)
		w.weather.cut[[2]int{n.number, other.number}] = true
	case 2:
		w.partition(w.drawSides())
	case 3:
		w.log("links mend")
		clear(w.weather.cut)
		w.reconnect()
	case 4:
		in1970, in2086 := time.Unix(0, 0).Sub(host.Epoch), host.Epoch.AddDate(59, 0, 0).Sub(host.Epoch)
		n.ClockError = pick(w, 0, in1970, in2086, -3*time.Hour, 3*time.Hour, 400*24*time.Hour, w.upTo(time.Minute))
		n.wasAhead = n.wasAhead || n.ClockError > 0 || n.ClockError == in1970
		w.log("m%d's clock is off by %v", n.number, n.ClockError)
	case 5:
		n.fullUntil = w.clock.Now() + w.upTo(pick(w, time.Minute, stormFor))
		w.log("m%d's disk is full until %v", n.number, n.fullUntil)
	default:
		w.backUpOrRestore(n)
	}
}

// backUpOrRestore takes a node's backup or, if it has one, most likely goes back to it.
func (w *world) backUpOrRestore(n *node) {
	if n.restore != nil && w.chance(0.8) {
		w.log("m%d is restored from its backup", n.number)
		w.crash(n)
		n.restore()
		return
	}
	w.log("m%d is backed up", n.number)
	putBack, was, keyring := n.Backup(), n.disk.clone(), n.Crew.Keyring
	n.restore = func() {
		putBack()
		n.disk, n.forgot, n.diskFailed, n.calls = was.clone(), true, true, map[string]string{}
		if n.copiesKeyring && w.chance(0.5) {
			w.log("so is m%d's copy of its keyring", n.number)
			n.Crew.Keyring = keyring
		}
	}
}

func (w *world) drawSides() []bool {
	side := make([]bool, len(w.nodes))
	for i := range side {
		side[i] = w.chance(0.5)
	}
	return side
}

func (w *world) partition(side []bool) {
	w.log("partition %v", side)
	for a := range side {
		for b := range side {
			w.weather.cut[[2]int{a, b}] = side[a] != side[b]
		}
	}
}

func (w *world) crash(n *node) {
	if n.Up() {
		w.log("m%d crashes", n.number)
		n.Crash()
		w.clock.After(w.upTo(pick(w, time.Second, time.Minute, 10*time.Minute)), func() { w.boot(n) })
	}
}

// mayCrash sometimes kills a node before anything else happens to it.
func (w *world) mayCrash(n *node) {
	if w.chance(w.weather.crashes) {
		w.clock.After(0, func() { w.crash(n) })
	}
}

// calm ends every fault but the wrong clocks, and has everyone report a last fix.
func (w *world) calm() {
	w.log("calm")
	w.weather = weather{}
	for _, n := range w.nodes {
		n.fullUntil = 0
		w.boot(n)
		if n.Up() && w.chance(0.8) {
			w.move(n)
		}
	}
	w.reconnect()
	w.calmHubs()
}
