package channel

import "time"

const (
	stepsFresh  = 300 // in [Window.FreshFor]
	stepsMinute = 60
)

// Series is freshness, second by second. Its seconds and minutes stretch with
// [Window.FreshFor], which is always five of its minutes.
type Series []float64

// Minutes returns the mean of each whole minute.
func (s Series) Minutes() []float64 {
	minutes := make([]float64, len(s)/stepsMinute)
	for i := range minutes {
		minutes[i] = sum(s[i*stepsMinute:][:stepsMinute]) / stepsMinute
	}
	return minutes
}

// Worst returns the lowest mean of any five minutes, from a given minute on.
// The series is at least that long.
func (s Series) Worst(fromMinute int) float64 {
	worst := 1.0
	for s = s[fromMinute*stepsMinute:]; len(s) >= stepsFresh; s = s[1:] {
		worst = min(worst, sum(s[:stepsFresh])/stepsFresh)
	}
	return worst
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// timeline counts how many spans of time cover each step. A span costs the same
// to add however long it is.
type timeline struct {
	step  time.Duration
	edges []edges
}

// edges sums up the spans that begin in one step, less those that end in it.
type edges struct {
	count int
	cover time.Duration // from each edge to the end of the step
}

func (t *timeline) add(from, until time.Duration) {
	if from < until {
		t.addEdge(from, +1)
		t.addEdge(until, -1)
	}
}

func (t *timeline) remove(from, until time.Duration) {
	if from < until {
		t.addEdge(from, -1)
		t.addEdge(until, +1)
	}
}

func (t *timeline) addEdge(at time.Duration, sign int) {
	e := t.at(int(at / t.step))
	e.count += sign
	e.cover += time.Duration(sign) * (t.step - at%t.step)
}

func (t *timeline) at(step int) *edges {
	for len(t.edges) <= step {
		t.edges = append(t.edges, edges{})
	}
	return &t.edges[step]
}

// means returns the mean number of spans in each whole step before a time.
func (t *timeline) means(until time.Duration) []float64 {
	means, open := make([]float64, max(until/t.step, 0)), 0
	for i := range means {
		e := t.at(i)
		means[i] = float64(open) + float64(e.cover)/float64(t.step)
		open += e.count
	}
	return means
}
