package crew

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold makes names equal that people would take for the same.
func fold(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return strings.TrimSpace(cases.Fold().String(norm.NFKC.String(visible)))
}

// oneLine makes a name of whatever a file has for one, though it may be too long.
func oneLine(name string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return norm.NFC.String(strings.Join(strings.FieldsFunc(name, blank), " "))
}

var digits = regexp.MustCompile(`[0-9]+`)

// sortByName orders items as people order their names: "a2" comes before "A10".
func sortByName[T any](items []T, name func(T) string) {
	keys := map[string]string{}
	for _, item := range items {
		keys[name(item)] = digits.ReplaceAllStringFunc(fold(name(item)), func(n string) string { return fmt.Sprintf("%010s", n) })
	}
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Or(cmp.Compare(keys[name(a)], keys[name(b)]), cmp.Compare(name(a), name(b)))
	})
}

// numbered returns the nth form of a name, cut to fit: "Clue", "Clue (2)" and so on.
func numbered(name string, n int) string {
	number := ""
	if n > 1 {
		number = fmt.Sprintf(" (%d)", n)
	}
	return cutTo(name, MaxName-len(number)) + number
}

// isFormOf reports whether a name is another, with or without a number.
func isFormOf(name, other string) bool {
	n, _ := strconv.Atoi(strings.TrimSuffix(name[strings.LastIndex(name, "(")+1:], ")"))
	return fold(name) == fold(numbered(other, 1)) || fold(name) == fold(numbered(other, n))
}

// cutTo shortens a text to fit, without splitting a character.
func cutTo(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.TrimSpace(strings.ToValidUTF8(text[:bytes], ""))
}

// cutShowing makes a text fit, and shows where it was cut.
func cutShowing(text string, maxBytes int) string {
	const more = "…"
	text = strings.TrimSpace(text)
	if len(text) > maxBytes {
		return cutTo(text, maxBytes-len(more)) + more
	}
	return text
}
