package export

import (
	"io"
	"strings"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// WriteLog writes entries as CSV with the columns of an ICS 309 form, and their times in a zone.
func WriteLog(w io.Writer, entries []api.Entry, zone *time.Location) error {
	rows := [][]string{{"Time", "From", "To", "Message"}}
	for _, e := range entries {
		when, to, message := "", "All", e.Text
		if e.Time != nil {
			when = e.Time.In(zone).Format("2006-01-02 15:04:05 -07:00")
		}
		if e.To != nil {
			to = *e.To
		}
		if e.Kind != "text" {
			message = strings.TrimSuffix(strings.ToUpper(e.Kind)+": "+e.Text, ": ")
		}
		rows = append(rows, []string{when, plainText(e.From), plainText(to), plainText(message)})
	}
	return newTable(w).WriteAll(rows)
}
