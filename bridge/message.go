package bridge

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// Message is a text for guests, or one piece of it.
type Message struct {
	// ID and Time are the same at every bridge, and in every try.
	ID   string
	Time time.Time
	// To is zero for all guests.
	To Guest
	// From is its writer's name, and FromID how the crew knows that person.
	From, FromID string
	Text         string
	// Call means that it tells of a call for help, and should ring if the network can.
	Call bool
}

// mark follows the writer's name in a line, so that no bridge takes another's for a guest's.
const mark = " (posse): "

// maxFrom is the most bytes of its writer's name that a line holds.
const maxFrom = 24

// Line returns the message with its writer, for a network on which all that we send comes from one radio.
// A long name is cut, and a guest's keeps a short mark.
func (m Message) Line() string {
	name, guest := strings.TrimLeft(strings.ReplaceAll(m.From, ": ", " "), "@"), ""
	for _, network := range Networks() {
		if before, after, marked := strings.Cut(name, network.Label("")); marked {
			name, guest = before+after, " (guest)"
		}
	}
	name, _ = cut(cmp.Or(name, "?"), maxFrom-len(guest))
	return name + guest + mark + m.Text
}

// lineStart matches how a line begins. No line begins with @, as a guest's reply to one does.
var lineStart = regexp.MustCompile(fmt.Sprintf(`^[^@].{0,%d}%s`, maxFrom-1, regexp.QuoteMeta(mark)))

// IsLine reports whether a text is a [Message.Line].
func IsLine(text string) bool { return lineStart.MatchString(text) }

// Split returns the message in numbered pieces whose lines have at most maxLine bytes, or whole
// if it fits or maxLine is zero. Only the first piece rings.
func (m Message) Split(maxLine int) []Message {
	if maxLine == 0 || len(m.Line()) <= maxLine {
		return []Message{m}
	}
	room := maxLine - (len(m.Line()) - len(m.Text)) - len(" (99/99)")
	var pieces []Message
	for rest := m.Text; rest != ""; {
		piece := m
		piece.Text, rest = cut(rest, room)
		pieces = append(pieces, piece)
	}
	for i := range pieces {
		p := &pieces[i]
		p.ID, p.Text, p.Call = fmt.Sprint(m.ID, "-", i+1), fmt.Sprintf("%s (%d/%d)", p.Text, i+1, len(pieces)), m.Call && i == 0
	}
	return pieces
}

// cut takes at most room bytes from a text: up to a space if there is one near the end, and otherwise up to a character.
func cut(text string, room int) (head, rest string) {
	if len(text) <= room {
		return text, ""
	}
	if space := strings.LastIndexByte(text[:room+1], ' '); space > room/2 {
		return text[:space], text[space+1:]
	}
	end := room
	for end > room-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:]
}
