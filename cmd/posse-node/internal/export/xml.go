package export

import (
	"encoding/xml"
	"strings"
)

// element returns an XML element that holds a text, or nothing if the text is empty.
func element(tag, text string) string {
	if text == "" {
		return ""
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder cannot fail
	return "<" + tag + ">" + escaped.String() + "</" + tag + ">"
}
