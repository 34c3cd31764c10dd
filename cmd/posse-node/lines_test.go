package main

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/posse-mesh/posse/node"
)

func TestLinesAsFilesAreSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Grüezi\r\n\r\nat the hut\r\n")
	require.NoError(t, err)
	for name, text := range map[string]string{
		"Unix":    "Grüezi\n\nat the hut\n",
		"Notepad": "\ufeffGrüezi\r\n\r\nat the hut",
		"CR":      "Grüezi\r\rat the hut\r",
		"padded":  " Grüezi\t\n  \nat the hut \n\n",
		"joined":  "\ufeffGrüezi\n\n\ufeffat the hut\n",
		"UTF-16":  utf16,
	} {
		got := slices.Collect(readLines(iotest.OneByteReader(strings.NewReader(text))))
		assert.Equal(t, []line{{number: 1, text: "Grüezi"}, {number: 3, text: "at the hut"}}, got, name)
	}
}

func FuzzReadLines(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\n", "\xff\xfea\x00\n\x00", "Gr\xfcezi\nok", strings.Repeat("x", maxLine+1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		last := 0
		for l := range readLines(strings.NewReader(text)) {
			assert.Greater(t, l.number, last)
			assert.True(t, (l.text == "") == (l.err != nil))
			assert.True(t, len(l.text) <= node.MaxTextBytes && utf8.ValidString(l.text) && !strings.ContainsAny(l.text, "\r\n"))
			last = l.number
		}
	})
}
