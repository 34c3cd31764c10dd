package content

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ParseTime reads ISO 8601. A time with no zone is UTC, and an empty text is no time.
func ParseTime(s string) (time.Time, error) {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}, nil
	}
	iso := strings.ToUpper(strings.Replace(s, " ", "T", 1))
	for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, iso); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("time %.60q is not of the form 2026-05-28T20:26:40Z", s)
}

// symbolKinds gives the kind of marker for a word in the name of a symbol or an icon.
var symbolKinds = map[string]string{
	"start": "start", "ipp": "start", "pls": "start", "lkp": "start", "trailhead": "start",
	"clue": "clue", "evidence": "clue",
	"hazard": "hazard", "danger": "hazard", "caution": "hazard", "warning": "hazard", "skull": "hazard",
	"base": "base", "cp": "base", "icp": "base", "command": "base", "staging": "base",
}

// SymbolKind returns the usual kind of marker that a symbol stands for, or "".
func SymbolKind(symbol string) string {
	for word := range strings.FieldsFuncSeq(strings.ToLower(Clip(symbol)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if kind := symbolKinds[word]; kind != "" {
			return kind
		}
	}
	return ""
}

// statuses gives a shape's status for our own words, and for CalTopo's.
var statuses = map[string]string{
	"planned": "planned", "draft": "planned", "prepared": "planned",
	"searching": "searching", "inprogress": "searching",
	"done": "done", "completed": "done",
}

// PlainText reduces a description that may be HTML to its words. What only looks like a tag, as in "<unknown>", stays.
func PlainText(description string) string {
	var text strings.Builder
	isHTML, hidden := false, false
	for z := html.NewTokenizer(strings.NewReader(description)); text.Len() < 8*maxTextBytes; {
		kind := z.Next()
		if kind == html.ErrorToken {
			text.Write(z.Raw())
			break
		}
		raw, token := string(z.Raw()), z.Token()
		switch {
		case kind == html.TextToken && !hidden:
			text.WriteString(token.Data)
		case kind == html.TextToken, kind == html.CommentToken, kind == html.DoctypeToken:
		case token.DataAtom == 0 && !isHTML:
			text.WriteString(raw)
		default:
			isHTML = true
			hidden = kind == html.StartTagToken && (token.DataAtom == atom.Script || token.DataAtom == atom.Style)
			if !inline[token.DataAtom] {
				text.WriteByte(' ')
			}
		}
	}
	if isHTML {
		return strings.Join(strings.Fields(text.String()), " ")
	}
	return text.String()
}

// inline are the tags that may stand within a word.
var inline = map[atom.Atom]bool{
	atom.A: true, atom.B: true, atom.I: true, atom.U: true, atom.Em: true, atom.Strong: true,
	atom.Span: true, atom.Font: true, atom.Sub: true, atom.Sup: true,
}
