package examples

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualQuotesTheExamples(t *testing.T) {
	page, err := os.ReadFile("../docs/library.md")
	require.NoError(t, err)
	sections := strings.Split(string(page), "\n## ")[1:]
	require.Len(t, sections, 3)
	for _, section := range sections {
		path := regexp.MustCompile(`\.\./examples/\w+/main\.go`).FindString(section)
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		blocks := regexp.MustCompile("(?s)```go\n(.*?)\n```").FindAllStringSubmatch(section, -1)
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			for line := range strings.SplitSeq(block[1], "\n") {
				assert.Contains(t, string(source), line, path)
			}
		}
	}
}
