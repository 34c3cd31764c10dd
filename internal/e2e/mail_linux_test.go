package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHubWithAFullDiskForwardsAndRecovers(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, h := ana.invite("Bo"), current(t).hubFor(ana)
	ana.start(h.greeting)
	bo.start(h.greeting)
	ana.meets(bo)
	ana.posts("before")

	mend := h.breakDisk()
	id := ana.do("send", "meanwhile")
	ana.confirms(id)
	h.logs("mail cannot be kept")
	assert.False(t, ana.message(id).AtHub)
	assert.Contains(t, h.get("/healthz"), "degraded")
	assert.Contains(t, h.get("/metrics"), "posse_hub_mail_failing 1")
	assert.Regexp(t, `Mail +failing: .*disk`, h.do("status"))

	mend()
	until(t, "the text reaches the mail", func() bool { return ana.message(id).AtHub })
	until(t, "the hub is healthy", func() bool { return strings.TrimSpace(h.get("/healthz")) == "ok" })
}
