package conformance

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// graph is all that a model can do. State 0 is the initial one.
type graph[State any] struct {
	Nodes   int
	MaxHops int `json:"max_hops"`
	Beacons int `json:"max_beacons"`
	States  []State
	Edges   []edge
}

type edge struct {
	from, to int
	action   string
	args     []int
}

// UnmarshalJSON reads [from, action, args..., to].
func (e *edge) UnmarshalJSON(data []byte) error {
	var n [6]int
	fields := []any{&n[0], &e.action, &n[1], &n[2], &n[3], &n[4], &n[5]}
	err := json.Unmarshal(data, &fields)
	last := len(fields) - 2
	e.from, e.args, e.to = n[0], n[1:last], n[last]
	return err
}

func (e edge) String() string { return fmt.Sprint(e.action, e.args) }

func load[State any](t *testing.T, name string) (g graph[State]) {
	file, err := os.Open("testdata/" + name + ".json.gz")
	require.NoError(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	require.NoError(t, json.NewDecoder(text).Decode(&g))
	return g
}

// system is real code, in the model's initial state when it is made.
type system[State any] interface {
	step(edge) error
	// compare checks what can be seen without disturbing the system.
	compare(State) error
	// probe checks the rest, and leaves the system of no further use.
	probe(State) error
}

// walk takes a system through every edge, and returns how many it checked. Real
// code cannot be copied, so it reaches each state afresh by a shortest path.
func (g graph[State]) walk(start func() system[State]) (checked int, err error) {
	out := make([][]edge, len(g.States))
	for _, e := range g.Edges {
		out[e.from] = append(out[e.from], e)
	}
	paths := map[int][]edge{0: nil}
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		path := paths[queue[0]]
		// The edges that change nothing share one run.
		var loops []edge
		var runs [][]edge
		for _, e := range out[queue[0]] {
			if e.to == e.from {
				loops = append(loops, e)
				continue
			}
			runs = append(runs, []edge{e})
			if _, known := paths[e.to]; !known {
				paths[e.to], queue = append(slices.Clone(path), e), append(queue, e.to)
			}
		}
		if loops != nil {
			runs = append(runs, loops)
		}
		for _, run := range runs {
			if err := g.try(start(), path, run); err != nil {
				return checked, err
			}
			checked += len(run)
		}
	}
	return checked, nil
}

// try replays a path that is known to be good, and then checks each further edge.
func (g graph[State]) try(s system[State], path, further []edge) error {
	all := slices.Concat(path, further)
	for i, e := range all {
		err := s.step(e)
		if err == nil && i >= len(path) {
			err = s.compare(g.States[e.to])
		}
		if err == nil && i == len(all)-1 {
			err = s.probe(g.States[e.to])
		}
		if err != nil {
			return fmt.Errorf("after %v: %w", all[:i+1], err)
		}
	}
	return nil
}

func differs[T any](variable string, model, code T) error {
	return fmt.Errorf("%s differs: the model has %v, and the code %v", variable, model, code)
}
