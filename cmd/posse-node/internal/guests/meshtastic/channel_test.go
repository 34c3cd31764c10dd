package meshtastic

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/meshtastictest"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

var (
	stock  = wire.ChannelSettings{PSK: []byte{1}, ModuleSettings: &wire.ModuleSettings{PositionPrecision: 13}}
	ours   = exact("posse", keys.Channel[:])
	club   = exact("club", []byte("a private key 16"))
	usLoRa = wire.LoRa{UsePreset: true, Region: wire.US, HopLimit: 3, TxEnabled: true}
	link   = (*Bridge)(nil).ChannelLink(keys)
)

func exact(name string, key []byte) wire.ChannelSettings {
	return wire.ChannelSettings{Name: name, PSK: key, ModuleSettings: &wire.ModuleSettings{PositionPrecision: 32}}
}

func radioWith(lora wire.LoRa, primary wire.ChannelSettings, others ...wire.ChannelSettings) settings {
	s := settings{lora: lora}
	s.channels[0] = wire.Channel{Settings: primary, Role: wire.Primary}
	for i, c := range others {
		s.channels[i+1] = wire.Channel{Index: uint32(i + 1), Settings: c, Role: wire.Secondary}
	}
	return s
}

func TestWhichChannel(t *testing.T) {
	disabled := radioWith(usLoRa, stock, ours)
	disabled.channels[1].Role = wire.Disabled
	for name, c := range map[string]struct {
		radio   settings
		keys    bridge.Keys
		index   uint32
		warning string
		err     error
	}{
		"primary":       {radio: radioWith(usLoRa, ours, stock), keys: keys},
		"secondary":     {radio: radioWith(usLoRa, club, stock, ours), keys: keys, index: 2, warning: "as its primary"},
		"no precision":  {radio: radioWith(usLoRa, wire.ChannelSettings{Name: "posse", PSK: ours.PSK}), keys: keys, warning: "0 bits"},
		"renamed":       {radio: radioWith(usLoRa, exact("crew", ours.PSK)), keys: keys, warning: "renamed"},
		"mute":          {radio: radioWith(wire.LoRa{Region: wire.US}, ours), keys: keys, warning: "transmitting"},
		"private":       {radio: radioWith(usLoRa, club), keys: keys, warning: "QR code will not match"},
		"stock":         {radio: radioWith(usLoRa, stock, club), keys: keys, err: errPublicKey},
		"short key":     {radio: radioWith(usLoRa, exact("club", club.PSK[:15])), keys: keys, err: errPublicKey},
		"disabled":      {radio: disabled, keys: keys, err: errPublicKey},
		"former":        {radio: radioWith(usLoRa, ours), keys: handedOver, err: errFormerKey},
		"out of a box":  {radio: radioWith(wire.LoRa{}, stock), keys: keys, err: errNoRegion},
		"former is not": {radio: radioWith(usLoRa, club, ours), keys: handedOver, warning: "QR code will not match"},
	} {
		t.Run(name, func(t *testing.T) {
			status := c.radio.status(c.keys)
			assert.Equal(t, c.err, status.Err)
			channel, _ := c.radio.choose(c.keys)
			assert.Equal(t, c.index, channel.Index)
			if c.warning == "" {
				assert.Empty(t, status.Warnings)
			} else if assert.Len(t, status.Warnings, 1) {
				assert.Contains(t, status.Warnings[0], c.warning)
			}
		})
	}
}

func TestChannelLink(t *testing.T) {
	with := func(edit func(*wire.LoRa)) *wire.LoRa {
		lora := usLoRa
		edit(&lora)
		return &lora
	}
	slot := func(n uint32) *wire.LoRa { return with(func(l *wire.LoRa) { l.ChannelNum = n }) }
	custom := wire.LoRa{Bandwidth: 125, SpreadFactor: 9, CodingRate: 5, Region: wire.EU868, HopLimit: 5, TxEnabled: true, OverrideFrequency: 869.45}
	mediumFast, japan := with(func(l *wire.LoRa) { l.ModemPreset = 4 }), with(func(l *wire.LoRa) { l.Region = 5 })
	for name, c := range map[string]struct {
		radio settings
		want  *wire.LoRa
	}{
		"never connected":          {settings{}, nil},
		"no region":                {radioWith(wire.LoRa{UsePreset: true}, stock), nil},
		"stock":                    {radioWith(usLoRa, stock), slot(20)},
		"on a club's slot":         {radioWith(*slot(7), club), slot(20)},
		"custom":                   {radioWith(custom, club), with(func(l *wire.LoRa) { l.Region, l.ChannelNum = wire.EU868, 1 })},
		"another preset":           {radioWith(*mediumFast, stock), mediumFast},
		"another region":           {radioWith(*japan, stock), japan},
		"joined":                   {radioWith(*slot(7), ours), slot(7)},
		"joined, slot by name":     {radioWith(usLoRa, ours), slot(0)},
		"joined, preset spelt out": {radioWith(*with(func(l *wire.LoRa) { l.Bandwidth, l.SpreadFactor, l.CodingRate = 250, 11, 5 }), ours), slot(0)},
		"joined, custom":           {radioWith(custom, ours), &custom},
		"joined, mute":             {radioWith(*with(func(l *wire.LoRa) { l.TxEnabled = false }), ours), slot(0)},
		"added to a stock radio":   {radioWith(usLoRa, stock, ours), slot(20)},
	} {
		set, err := wire.ParseLink((&Bridge{settings: c.radio}).ChannelLink(keys))
		require.NoError(t, err)
		assert.Equal(t, wire.ChannelSet{Settings: []wire.ChannelSettings{ours}, LoRaConfig: c.want}, set, name)
	}
	assert.Equal(t, new(Bridge).ChannelLink(keys), link)
}

func TestARadioIsRefusedUntilItHasTheChannel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := meshtastictest.NewMesh(t)
		radio, stranger, ann := mesh.Radio(""), mesh.Volunteer("Stranger", ""), mesh.Volunteer("Ann", link)
		b, h := piped(t, radio.Serve)
		h.SetContacts(bridge.Contact{Guest: bridge.Guest{ID: stranger.ID()}, Paired: true})
		refused := func(want error, v *meshtastictest.Volunteer) {
			events, texts := guestEvents(h), v.Texts()
			assert.Equal(t, want, b.Status().Err)
			v.SendText("anyone?")
			v.SendTextTo(radio, "you?")
			assert.Equal(t, want, b.Send(t.Context(), hello))
			pass(2 * time.Minute)
			assert.Equal(t, events, guestEvents(h))
			assert.Equal(t, texts, v.Texts())
		}
		stranger.SendPosition(1, 1)
		refused(errPublicKey, stranger)

		radio.Scan(b.ChannelLink(keys))
		pass(time.Minute)
		assert.Zero(t, b.Status())
		require.NoError(t, b.Send(t.Context(), hello))
		assert.Equal(t, []string{hello.Line()}, ann.Texts())

		h.SetKeys(handedOver)
		refused(errFormerKey, ann)
		radio.Scan(b.ChannelLink(handedOver))
		pass(time.Minute)
		assert.Zero(t, b.Status())

		radio.Scan(wire.ChannelSet{Settings: []wire.ChannelSettings{stock}}.Link())
		pass(5 * time.Minute)
		refused(errPublicKey, stranger)
	})
}

func TestTheGuestsChannelAsASecondary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := meshtastictest.NewMesh(t)
		stranger, ann := mesh.Volunteer("Stranger", ""), mesh.Volunteer("Ann", link)
		b, h := piped(t, mesh.Radio(wire.ChannelSet{Settings: []wire.ChannelSettings{stock, ours}}.Link()).Serve)
		stranger.SendText("public")
		ann.SendText("ours")
		require.NoError(t, b.Send(t.Context(), hello))
		require.Len(t, guestEvents(h), 1)
		assert.Equal(t, "ours", guestEvents(h)[0].Text)
		assert.Len(t, ann.Texts(), 1)
		assert.Empty(t, stranger.Texts())
	})
}
