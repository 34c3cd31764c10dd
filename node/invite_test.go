package node

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every later release must read these. Their secret is the bytes 1 to 16.
const (
	goldenCode     = "048g0-0820c-20a1g-7104g-m2rc1-m70y4-19xhm-6m"
	goldenFullCode = "05cg0-0820c-20a1g-7104g-m2rc1-m70y4-01642-7y000-0430z-8d50c-k0090-80492-0bzt6-pmste-hwzer-qqdy1-vhap3-ccahq-6a9qs-rvhgk-xa2sr-dzb2c-vb085-3d2ea-r000f-8900w-2g613-1dhr7-61010-8jdbe-q9"
	goldenSecret   = "9e6d2cd1bb74dd04f65eb6aa280c523f446c520dbc9ddf1a32286ed91f477014"
	goldenHub      = "/ip4/127.0.0.1/tcp/4001/p2p/12D3KooWD3eckifWpRn9wQpMG9R9hX3sD158z7EqHWmweQAJU5SA"
)

func TestGoldenInvites(t *testing.T) {
	plain := Invite{secret: [16]byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}}
	full := Invite{Hubs: []string{goldenHub}, LoRa: fastLoRa, Region: "alps", HashSize: 2, secret: plain.secret}
	for code, want := range map[string]Invite{goldenCode: plain, goldenFullCode: full} {
		got, err := ParseInvite(code)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		again, err := want.Code()
		require.NoError(t, err)
		assert.Equal(t, code, again)
		secret := got.crewSecret()
		assert.Equal(t, goldenSecret, hex.EncodeToString(secret[:]))
	}
	assert.NotEqual(t, plain.Topic(), Invite{epoch: 1, secret: plain.secret}.Topic())
}

func TestInviteIsReadAsPeopleTypeIt(t *testing.T) {
	want, err := ParseInvite(goldenCode)
	require.NoError(t, err)
	for _, code := range []string{
		strings.ToUpper(goldenCode),
		strings.ReplaceAll(goldenCode, "-", ""),
		strings.ReplaceAll(goldenCode, "-", " \r\n"),
		strings.ReplaceAll(goldenCode, "-", "\u2013\u00a0"),
		"\ufeff" + goldenCode + "\n",
		strings.NewReplacer("0", "O", "1", "l").Replace(goldenCode),
	} {
		got, err := ParseInvite(code)
		require.NoError(t, err, code)
		assert.Equal(t, want, got)
	}
}

func TestBadInviteNamesItsCause(t *testing.T) {
	refused := func(code, cause string) {
		t.Helper()
		_, err := ParseInvite(code)
		require.ErrorIs(t, err, ErrInvalid, code)
		require.ErrorContains(t, err, cause, code)
	}
	for _, code := range []string{goldenCode, goldenFullCode} {
		code = strings.ReplaceAll(code, "-", "")
		for i := range code {
			for _, c := range strings.ReplaceAll(codeAlphabet, code[i:i+1], "") {
				refused(code[:i]+string(c)+code[i+1:], "mistyped")
			}
			if i > 0 {
				refused(code[:i], "cut short")
			}
		}
		refused(code+"0", "mistyped")
	}
	refused(" - ", "empty")
	refused(goldenCode+"!", `no invite has a '!'`)
	refused(strings.Repeat("a", 1<<20), "the limit")
	refused(encodeCode(codeVersion+1, []byte("anything")), "newer version")
	refused(encodeCode(firstCodeVersion, []byte{0, 1, 2}), "no secret")
}

func TestInviteSkipsOptionsOfLaterReleases(t *testing.T) {
	_, payload, err := decodeCode(goldenCode)
	require.NoError(t, err)
	inv, err := ParseInvite(encodeCode(firstCodeVersion, append(payload, 200, 2, 'h', 'i', tagRegion, 1, 'x')))
	require.NoError(t, err)
	assert.Equal(t, "x", inv.Region)
}

func TestPrintedInviteShowsOnlyItsTopic(t *testing.T) {
	t.Parallel()
	inv, err := ParseInvite(goldenCode)
	require.NoError(t, err)
	assert.Equal(t, "an invite to "+inv.Topic(), fmt.Sprintf("%+v", inv))
}

func TestBadOptionsMakeNoCode(t *testing.T) {
	for cause, spoil := range map[string]func(*Invite){
		"/p2p/":     func(inv *Invite) { inv.Hubs = []string{"/ip4/127.0.0.1/tcp/1"} },
		"hub":       func(inv *Invite) { inv.Hubs = []string{"the barn"} },
		"path hash": func(inv *Invite) { inv.HashSize = 4 },
		"255":       func(inv *Invite) { inv.Region = strings.Repeat("r", 256) },
		"no secret": func(inv *Invite) { *inv = Invite{} },
	} {
		inv, err := ParseInvite(goldenCode)
		require.NoError(t, err)
		spoil(&inv)
		_, err = inv.Code()
		assert.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzParseInvite(f *testing.F) {
	for _, code := range []string{goldenCode, goldenFullCode} {
		_, payload, err := decodeCode(code)
		require.NoError(f, err)
		f.Add(code)
		f.Add(string(payload))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// The second form gets the fuzzer past the checksum.
		for _, code := range []string{text, encodeCode(firstCodeVersion, []byte(text))} {
			inv, err := ParseInvite(code)
			if err != nil {
				require.ErrorIs(t, err, ErrInvalid)
				continue
			}
			code, err = inv.Code()
			require.NoError(t, err)
			again, err := ParseInvite(code)
			require.NoError(t, err)
			require.Equal(t, inv.Topic(), again.Topic())
			require.Len(t, again.Hubs, len(inv.Hubs))
		}
	})
}
