package ownlink

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport"
)

var first, second = transport.Secret{Key: secret}, transport.Secret{ID: 1, Key: [32]byte{9}}

func (e *end) follow() { e.Transport.(transport.Rekeyer).Rekey(second, first) }

func (e *end) sendUnder(id transport.SecretID, far bool, data string) {
	e.queue(transport.Frame{Secret: id, Far: far, Data: []byte(data)})
}

func TestMembersFollowOneByOne(t *testing.T) {
	const members = 5
	for shape, linked := range map[string]func(i, j int) bool{
		"shared":             all,
		"mesh":               all,
		"star":               func(i, _ int) bool { return i == 0 },
		"star, centre later": func(i, j int) bool { return i == 1 || j == 1 },
		"chain":              func(i, j int) bool { return j == i+1 },
	} {
		t.Run(shape, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ends := crew(t, transport.NewNetwork(transport.NetworkConfig{Shared: shape == "shared"}), members, linked)
				for next := 1; next < members; next++ {
					ends[next-1].follow()
					settle(2 * silence)
					giver := next - 1
					for !linked(giver, next) {
						giver--
					}
					member, straggler := ends[giver], ends[next]
					for _, e := range ends {
						e.heard()
					}

					straggler.send("help")
					assert.Equal(t, map[string]int{string(straggler.name) + " help": 1}, member.heard())
					member.sendUnder(second.ID, true, "private")
					member.sendUnder(first.ID, false, "not far")
					member.sendUnder(7, true, "under no secret")
					member.sendUnder(first.ID, true, "handover")
					assert.Equal(t, map[string]int{string(member.name) + " handover": 1}, straggler.heard())
				}

				last := ends[members-1]
				last.follow()
				settle(time.Second)
				for _, e := range ends {
					e.heard()
				}
				last.sendUnder(second.ID, false, "here")
				for _, e := range ends[:members-1] {
					assert.Equal(t, map[string]int{string(last.name) + " here under 1": 1}, e.heard(), e.name)
				}
			})
		})
	}
}

func TestAStragglerThatComesLaterIsHeardButNotPassedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := transport.NewNetwork(transport.NetworkConfig{})
		l := linkOver(t, net.Join(addr(0)))
		l.Rekey(second, first)
		centre := run(t, "m00", l)
		settle(time.Minute)
		net.Cut(addr(1), addr(2))
		one, other := member(t, net, 1), member(t, net, 2)
		settle(3 * formerGap)

		one.send("help")
		assert.Equal(t, map[string]int{"m01 help": 1}, centre.heard())
		assert.Empty(t, other.heard())
		assert.Positive(t, centre.ups)
		assert.Zero(t, centre.status().Heard)

		l.Rekey(second)
		one.send("help")
		assert.Empty(t, centre.heard())
		assert.Positive(t, centre.status().Foreign)
	})
}

func TestFormerSecretsCostNothingOnceAllHaveFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ends := crew(t, transport.NewNetwork(transport.NetworkConfig{}), 2, all)
		for _, e := range ends {
			e.follow()
		}
		settle(time.Minute)
		before := framesOut(ends)
		settle(time.Hour)
		assert.InDelta(t, 2*time.Hour/mostHelloWait, framesOut(ends)-before, 2)
	})
}

func TestHellosUnderAFormerSecretDrawFewAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := transport.NewNetwork(transport.NetworkConfig{})
		ends := crew(t, net, 2, all)
		removed := run(t, "eve", net.Join("removed"))
		for _, e := range ends {
			e.follow()
		}
		settle(time.Minute)
		ours := ends[0].Transport.(*Link).circles[1].sealer.session.tag()
		ups, sent := ends[0].ups, ends[0].status().FramesOut
		const seconds = 20
		for range 100 * seconds {
			removed.sendTo(addr(0), string(newSealer(secret).seal(body{flags: flagHello, data: encodeTags([]tag{ours})})))
			settle(10 * time.Millisecond)
		}
		assert.LessOrEqual(t, ends[0].ups-ups, seconds+1)
		assert.LessOrEqual(t, ends[0].status().FramesOut-sent, uint64(2*seconds))
		ends[1].sendUnder(second.ID, false, "news")
		assert.Equal(t, map[string]int{fmt.Sprint(ends[1].name, " news under 1"): 1}, ends[0].heard())
	})
}
