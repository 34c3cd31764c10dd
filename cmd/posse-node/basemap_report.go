package main

import (
	"fmt"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/mapget"
)

// downloadReport shows progress: on a terminal in one line, and otherwise in a line for each tenth.
type downloadReport struct {
	console
	agree func(mapget.Progress) error

	began       time.Time
	leftAtFirst int
	tenths      int
	lineIsOpen  bool
}

func (r *downloadReport) Begin(p mapget.Progress) error {
	if err := r.agree(p); err != nil {
		return err
	}
	r.began, r.leftAtFirst = time.Now(), p.Left()
	return nil
}

func (r *downloadReport) Advance(p mapget.Progress) {
	done := p.Total - p.Left()
	_, least := p.Estimate()
	toGo := max(least, time.Since(r.began)/time.Duration(r.leftAtFirst-p.Left())*time.Duration(p.Left()))
	line := fmt.Sprintf("%d of %d tiles (%d%%), %s to go", done, p.Total, 100*done/p.Total, toGo.Round(time.Second))
	if isTerminal(r.err) {
		fmt.Fprintf(r.err, "\r%-50s", line)
		r.lineIsOpen = true
	} else if tenths := 10 * done / p.Total; tenths > r.tenths {
		r.note("%s", line)
		r.tenths = tenths
	}
}

func (r *downloadReport) Wait(cause error, wait time.Duration) {
	r.endLine()
	r.note("Trying again in %s: %v", wait.Round(time.Second), cause)
}

func (r *downloadReport) endLine() {
	if r.lineIsOpen {
		fmt.Fprintln(r.err)
	}
	r.lineIsOpen = false
}
