package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/internal/hubstate"
)

// namedLead is the lead whom an operator names for a crew. A hub of one crew needs no topic.
type namedLead struct {
	topic topic
	pin   string
}

func (l *namedLead) UnmarshalText(text []byte) error {
	*l = namedLead{pin: strings.TrimSpace(string(text))}
	if crew, pin, found := strings.Cut(l.pin, "="); found {
		if err := l.topic.UnmarshalText([]byte(crew)); err != nil {
			return err
		}
		l.pin = strings.TrimSpace(pin)
	}
	if _, err := hubstate.ParseLead(l.pin); err != nil { // It may be an invite, which must not reach the log.
		return errors.New("want PIN or TOPIC=PIN, with the lead's pin as `crew --json` prints it: 24 hex digits")
	}
	return nil
}

// leads returns the pins by their topics.
func (s hubSettings) leads() (map[string]string, error) {
	leads := map[string]string{}
	for _, l := range s.Lead {
		if l.topic == "" && len(s.For) == 1 {
			l.topic = s.For[0]
		}
		switch {
		case l.topic == "":
			return nil, fmt.Errorf("`lead` must say which crew %s leads, as TOPIC=PIN", l.pin)
		case !slices.Contains(s.For, l.topic):
			return nil, fmt.Errorf("`lead` is given for %s, which is not in `for`", l.topic)
		case leads[string(l.topic)] != "":
			return nil, fmt.Errorf("`lead` is given twice for %s; name one, and the hub follows those whom it appoints", l.topic)
		}
		leads[string(l.topic)] = l.pin
	}
	return leads, nil
}
