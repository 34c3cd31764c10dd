package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/mdp/qrterminal/v3"
	"golang.org/x/term"
	"golang.org/x/text/width"
)

// console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// print writes a line of results. Each value is shown as [printable] text.
func (c console) print(format string, values ...any) error {
	_, err := fmt.Fprintln(c.out, printable(fmt.Sprintf(format, values...)))
	return err
}

// note tells a person something that is not a result.
func (c console) note(format string, values ...any) {
	fmt.Fprintln(c.err, printable(fmt.Sprintf(format, values...)))
}

// json writes v as one line. It escapes the characters that JSON allows and a
// terminal obeys, which changes nothing for a program.
func (c console) json(v any) error {
	line, err := json.Marshal(v)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.out, escape(string(line), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
	return err
}

// table writes rows in columns.
func (c console) table(rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(printable(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			cell = printable(cell)
			line += cell + strings.Repeat(" ", widths[i]-columns(cell)+2)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(c.out, text.String())
	return err
}

// qr draws a QR code, if the results go to a terminal.
func (c console) qr(text string) {
	if isTerminal(c.out) {
		qrterminal.GenerateHalfBlock(text, qrterminal.L, c.out)
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printable keeps other people's words from driving the terminal.
func printable(s string) string {
	return escape(s, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// escape replaces each character that could move the cursor, begin a line or
// reorder the text around it.
func escape(s string, with func(rune) string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			b.WriteString(with(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// columns returns how wide most terminals draw s.
func columns(s string) (n int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
