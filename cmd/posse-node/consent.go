package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
)

// consent is the flag of the commands that cannot be undone.
type consent struct {
	Yes bool `short:"y" help:"Do not ask first. The question is asked only if standard input is a terminal."`
}

// confirm asks a question if the input is a terminal, and fails unless the answer is yes.
func (flag consent) confirm(ctx context.Context, c console, format string, values ...any) error {
	if flag.Yes || !isTerminal(c.in) {
		return nil
	}
	fmt.Fprint(c.err, printable(fmt.Sprintf(format, values...))+" [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.in).ReadString('\n') // No line is no yes.
		answers <- line
	}()
	var line string
	select {
	case line = <-answers:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(c.err)
	}
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
