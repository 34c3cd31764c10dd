// Bench prints every simulated radio figure in docs/performance.md, as Markdown,
// and draws the plot of freshness against crew size.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"
)

var (
	seeds = flag.Uint("seeds", 0, "seeds for each figure, from 1 up (default 100, or 10 for large crews)")
	plot  = flag.String("plot", "", "write the plot to this SVG `file`")
	only  = flag.String("only", "", "run one part: small, messages or capacity")
)

func main() {
	flag.Parse()
	log.SetFlags(log.Ltime)
	debug.SetGCPercent(400)
	parts := []struct {
		name  string
		seeds uint
		run   func()
	}{{"small", 100, smallCrews}, {"messages", 100, messages}, {"capacity", 10, capacity}}
	asked, ran := *seeds, false
	for _, part := range parts {
		if *only == "" || *only == part.name {
			*seeds = cmp.Or(asked, part.seeds)
			part.run()
			ran = true
		}
	}
	if !ran {
		flag.Usage()
		os.Exit(2)
	}
}

// eachSeed runs a trial for every seed, on all processors.
func eachSeed[T any](trial func(seed uint64) (T, error)) []T {
	results := make([]T, *seeds)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = trial(uint64(i + 1))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	return results
}

func values[T any](results []T, value func(T) float64) []float64 {
	all := make([]float64, len(results))
	for i, r := range results {
		all[i] = value(r)
	}
	return all
}

func mean[T any](results []T, value func(T) float64) (m float64) {
	for _, v := range values(results, value) {
		m += v / float64(len(results))
	}
	return m
}

// percentile is by nearest rank.
func percentile(all []float64, p int) float64 {
	return slices.Sorted(slices.Values(all))[(len(all)*p+99)/100-1]
}

func row(format string, cells ...any) { fmt.Printf("| "+format+" |\n", cells...) }

func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n|", title)
	for _, c := range columns {
		fmt.Printf(" %s |", c)
	}
	fmt.Print("\n|")
	for range columns {
		fmt.Print("---|")
	}
	fmt.Println()
}
