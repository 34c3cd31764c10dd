package meshcore

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
)

// Send implements [bridge.Bridge].
func (b *Bridge) Send(ctx context.Context, m bridge.Message) error {
	select {
	case <-b.started:
	case <-ctx.Done():
		return ctx.Err()
	}
	text, pr := meshchat.Text{Stamp: stamp(m), Body: strings.ReplaceAll(m.Line(), "\x00", " ")}, normal
	if len(text.Body) > maxLine {
		return fmt.Errorf("meshcore: a line of %d bytes is over the most, %d", len(text.Body), maxLine)
	}
	if m.Call {
		pr = urgent
	}
	if m.To.ID == "" {
		_, err := b.transmit(ctx, pr, channel(b.host.Keys()).Seal(text))
		return err
	}
	for _, c := range b.contacts() {
		if c.ID == m.To.ID {
			return b.deliver(ctx, pr, c.peer, b.delivery(c, m.ID, text))
		}
	}
	return fmt.Errorf("meshcore: %s is not a contact of this bridge", m.To.ID)
}

var pieceNumber = regexp.MustCompile(` \((\d\d?)/\d+\)$`)

// stamp is the same at every bridge. Pieces are a second apart, for apps that sort or tell texts by stamp.
func stamp(m bridge.Message) uint32 {
	seconds := m.Time.Unix()
	if match := pieceNumber.FindStringSubmatch(m.Text); match != nil {
		piece, _ := strconv.Atoi(match[1])
		seconds += int64(piece - 1)
	}
	return uint32(seconds)
}
