package crew

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on what people write, in bytes of UTF-8.
const (
	MaxName = 64
	MaxText = 1000
	MaxNote = 300
)

// CleanName returns a name as it is stored, or says why it cannot be one.
func CleanName(name string) (string, error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	return name, checkName(name)
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("the name is empty")
	case len(name) > MaxName:
		return fmt.Errorf("the name is %d bytes long, and the limit is %d", len(name), MaxName)
	case !utf8.ValidString(name):
		return errors.New("the name is not UTF-8")
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the name %q has a control character", name)
	}
	return nil
}

// noteBytes returns a note as it is stored, or says why it cannot be one.
func noteBytes(note string) ([]byte, error) {
	note = strings.TrimSpace(note)
	return []byte(note), checkNote(note)
}

func checkNote(note string) error {
	switch {
	case len(note) > MaxNote:
		return fmt.Errorf("the note is %d bytes long, and the limit is %d", len(note), MaxNote)
	case !utf8.ValidString(note):
		return errors.New("the note is not UTF-8")
	}
	return nil
}

func cutNote(note string) string { return cutShowing(note, MaxNote) }

// CheckText says why a text cannot be sent, if it cannot.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the text is empty")
	}
	return checkText(text)
}

func checkText(text string) error {
	switch {
	case len(text) > MaxText:
		return fmt.Errorf("the text is %d bytes long, and the limit is %d", len(text), MaxText)
	case !utf8.ValidString(text):
		return errors.New("the text is not UTF-8")
	}
	return nil
}
