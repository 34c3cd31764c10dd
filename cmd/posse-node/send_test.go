package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/node"
)

func (u user) texts() (ids, texts []string) {
	for _, m := range u.messages() {
		ids, texts = append(ids, m.ID), append(texts, m.Text)
	}
	return ids, texts
}

func TestSendGoesOnPastBadLines(t *testing.T) {
	t.Parallel()
	u := ann(t)
	j := u.begin(strings.NewReader("one\n"+strings.Repeat("x", 1<<20)+"\nGr\xfcezi\ntwo"), "send", "-")
	assert.Equal(t, exitFailed, j.wait())
	assert.Regexp(t, `line 2: .* 1000 bytes\n.*line 3: .*UTF-8.*\n.*sent 2 of 4 lines\n$`, j.err.String())
	ids, texts := u.texts()
	assert.Equal(t, []string{"one", "two"}, texts)
	assert.Equal(t, ids, strings.Fields(j.out.String()))
}

func TestSendStreamsAndFollowFollows(t *testing.T) {
	t.Parallel()
	u := ann(t)
	u.do("send", "before", "it")
	follow := u.begin(nil, "messages", "--follow", "--json")
	r, w := io.Pipe()
	defer w.Close()
	send := u.begin(r, "send", "-")
	for n := 1; n <= 2; n++ {
		fmt.Fprintln(w, "line", n)
		u.until(func() bool { return strings.Count(send.out.String(), "\n") == n })
	}
	u.until(func() bool { return strings.Count(follow.out.String(), "\n") == 3 })
	assert.Zero(t, follow.stop())
	assert.Equal(t, exitFailed, send.stop())

	var texts []string
	for line := range strings.Lines(follow.out.String()) {
		var m api.Message
		require.NoError(t, json.Unmarshal([]byte(line), &m))
		texts = append(texts, m.Text)
	}
	assert.Equal(t, []string{"before it", "line 1", "line 2"}, texts)
}

func TestSendBatchesWithinTheLimits(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"short", strings.Repeat("\x01", node.MaxTextBytes)} {
		const count = 3 * api.MaxTexts
		var batches, sent int
		in := strings.NewReader(strings.Repeat(text+"\n", count))
		require.NoError(t, sendLines(t.Context(), console{in: in}, func(texts ...string) error {
			body, err := json.Marshal(api.Send{To: strings.Repeat("\"", crew.MaxName), Texts: texts})
			assert.LessOrEqual(t, len(body), api.MaxBodyBytes)
			assert.LessOrEqual(t, len(texts), api.MaxTexts)
			batches, sent = batches+1, sent+len(texts)
			time.Sleep(tick) // A commit.
			return err
		}))
		assert.Equal(t, count, sent)
		assert.Less(t, batches, count/10)
	}
}

func TestTextsCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	u := ann(t)
	const text = "\x1b[2J\u009b\u202eup\r\n\x7f 山 👩‍🚒"
	u.do("send", text)
	u.do("sos", text)
	for _, command := range []string{"messages", "who"} {
		assert.Contains(t, u.do(command), `\x1b[2J\u009b\u202eup\r\n\x7f 山 👩‍🚒`)
		assert.False(t, strings.ContainsAny(u.do(command, "--json"), "\x1b\u009b\u202e\r\n\x7f"))
	}
	assert.Equal(t, text, u.messages()[0].Text)
}

func TestTableAlignsWideNames(t *testing.T) {
	var out strings.Builder
	require.NoError(t, console{out: &out}.table([][]string{{"山田", "1"}, {"Zoe\u0308", "2"}, {"a\tb", ""}}))
	assert.Equal(t, "山田  1\nZoe\u0308   2\na\\tb\n", out.String())
}

func TestSendSaysThatItsInputWasEmpty(t *testing.T) {
	t.Parallel()
	assert.Contains(t, ann(t).said("send", "-"), "nothing was sent")
}
