package place

import (
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// AfterName reads a place that follows a name on a command line, where nothing
// shows at which word it begins. It refuses words of which the first could as
// well end the name: "Ridge S 46.55,7.98" may not be in the south.
func AfterName(words []string) (beacons.Position, error) {
	text := strings.Join(words, " ")
	p, err := Parse(text)
	if err != nil {
		return p, err
	}
	for _, whole := range split(tidy(text)) {
		for i := 1; i < len(words); i++ {
			for _, rest := range split(tidy(strings.Join(words[i:], " "))) {
				if rest.regular() && rest.second == whole.second && rest.first != whole.first {
					return beacons.Position{}, fmt.Errorf("%q may belong to the name or to the place", strings.Join(words[:i], " "))
				}
			}
		}
	}
	return p, nil
}
