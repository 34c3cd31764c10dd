package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// maxBatchBytes keeps a request within its limit even if the last text is a full
// one, and JSON spends six bytes on each of ours.
const maxBatchBytes = api.MaxBodyBytes/6 - 2*node.MaxTextBytes

type sendCmd struct {
	Text []string `arg:"" help:"The text, of at most 1000 bytes, or - to send each line of standard input."`
	To   *string  `placeholder:"NAME" help:"Write to this member, phone or guest, by name or id, or give guests for all guests and the crew. A text to a guest is not private (default: the whole crew)."`
}

// Validate keeps a script's empty variable from making a direct text public.
func (cmd sendCmd) Validate() error {
	if cmd.To != nil && strings.TrimSpace(*cmd.To) == "" {
		return errors.New("--to wants a name")
	}
	return nil
}

func (cmd sendCmd) Run(ctx context.Context, c console, running api.Client) error {
	send := func(texts ...string) error {
		ids, err := running.Send(ctx, or(cmd.To, ""), texts...)
		if err == nil {
			_, err = fmt.Fprintln(c.out, strings.Join(ids, "\n"))
		}
		return err
	}
	warnIfCutOff(ctx, c, running)
	if cmd.To != nil {
		warn(c, guestWarning(ctx, running, strings.TrimSpace(*cmd.To)))
	}
	if slices.Equal(cmd.Text, []string{"-"}) {
		return sendLines(ctx, c, send)
	}
	return send(strings.Join(cmd.Text, " "))
}

// guestWarning says what a writer should know if to names a guest or all of them, or returns "".
// A node that does not answer is left for the sending to report.
func guestWarning(ctx context.Context, running api.Client, to string) string {
	if strings.EqualFold(to, node.AllGuests) {
		if s, err := running.Status(ctx); err == nil && len(s.BridgedBy) == 0 {
			return "No member is known to bridge for guests, so this may reach none."
		}
		return ""
	}
	people, _ := running.People(ctx)
	i := slices.IndexFunc(people, func(p api.Person) bool { return p.Guest != nil && goesBy(p, to) })
	if i < 0 {
		return ""
	}
	warning := fmt.Sprintf("This is not private: the bridge of %s, and perhaps other guests, can read it.", people[i].Label())
	if *people[i].Guest == bridge.MeshCore {
		warning += " If the bridge knows that guest only by name, the text goes on the guests' channel, which all of them read."
	}
	return warning
}

// goesBy reports whether name is a guest's ID or name. The name may have the guest's mark, and may lack
// the # and the piece of ID that the node adds to tell namesakes apart.
func goesBy(guest api.Person, name string) bool {
	mark := guest.Guest.Label("")
	claimed, _, _ := strings.Cut(guest.Label(), mark)
	return slices.ContainsFunc([]string{guest.ID, guest.Name, claimed + mark}, func(s string) bool { return strings.EqualFold(s, name) })
}

// sendLines never waits for more input while it holds a text, and sends in one
// commit what came during the last. It goes on past a bad line, because the rest
// of a pipe cannot be read again.
func sendLines(ctx context.Context, c console, send func(...string) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan line, api.MaxTexts)
	go func() {
		defer close(lines)
		for l := range readLines(c.in) {
			select {
			case lines <- l:
			case <-ctx.Done():
				return
			}
		}
	}()

	var texts []string
	var first, size, sent, skipped int
	for open := true; open; {
		var l line
		select {
		case <-ctx.Done():
			return ctx.Err()
		case l, open = <-lines:
		}
		if l.err != nil {
			c.note("posse-node: line %d: %v", l.number, l.err)
			skipped++
		} else if open {
			if len(texts) == 0 {
				first = l.number
			}
			texts, size = append(texts, l.text), size+len(l.text)
		}
		if len(texts) > 0 && (len(lines) == 0 || len(texts) == api.MaxTexts || size > maxBatchBytes) {
			if err := send(texts...); err != nil {
				return fmt.Errorf("stopped at line %d: %w", first, err)
			}
			sent, texts, size = sent+len(texts), nil, 0
		}
	}
	if skipped > 0 {
		return fmt.Errorf("sent %d of %d lines", sent, sent+skipped)
	}
	if sent == 0 {
		warn(c, "The input had no text, so nothing was sent.")
	}
	return nil
}
