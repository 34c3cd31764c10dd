package content

import (
	"fmt"
	"slices"
)

// Notes gathers what to tell whoever handed a file in. The zero value is empty.
type Notes struct{ all []note }

// note is a whole sentence if its count is 0.
type note struct {
	text  string
	count int
}

// Say adds a sentence.
func (n *Notes) Say(sentence string) { n.all = append(n.all, note{text: sentence}) }

// Count adds to the number of some things, such as "Holes in areas, left out".
func (n *Notes) Count(what string, more int) {
	if i := slices.IndexFunc(n.all, func(held note) bool { return held.text == what }); i >= 0 {
		n.all[i].count += more
	} else if more > 0 {
		n.all = append(n.all, note{what, more})
	}
}

// Sentences returns the notes in the order in which they first came.
func (n *Notes) Sentences() (sentences []string) {
	for _, held := range n.all {
		if held.count > 0 {
			held.text = fmt.Sprintf("%s: %d.", held.text, held.count)
		}
		sentences = append(sentences, held.text)
	}
	return sentences
}
