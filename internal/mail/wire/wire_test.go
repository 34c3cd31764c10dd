package wire

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	idHex     = "01000000000000000000000000000000"
	keyHex    = "02000000000000000000000000000000"
	itemsHex  = "02  00" + idHex + keyHex + "07 02 6869  03" + idHex + "ac02 01 21"
	statusHex = "0000000000000009 05 06 8001 02"
)

var (
	items  = []Item{{Keyed, ID{1}, ID{2}, 7, []byte("hi")}, {Notes, ID{1}, ID{}, 300, []byte("!")}}
	status = Status{Mark{9, 5}, 6, 128, 2}
)

// These are released formats: never change a sample.
var (
	requests = map[string]Request{
		"01 0000000000000009 05": Hello{Mark{9, 5}},
		"02 03 01 02 ac02 04":    List{[]Seq{1, 2, 300}, 4},
		"03 02 08 09":            Fetch{[]Seq{8, 9}},
		"04" + itemsHex:          Put{items},
		"05 0b":                  ReadNotes{11},
	}
	replies = map[string]Reply{
		"01" + statusHex + "01":                         Welcome{status, true},
		"02" + statusHex + "01 02 04" + idHex + "01 00": Listing{status, []Entry{{Bulk, 4, ID{1}}}, true, false},
		"03" + statusHex + "03" + itemsHex:              Fetched{status, 3, items},
		"04" + statusHex + "01":                         Stored{status, true},
		"05" + statusHex + itemsHex + "0b 00":           NotesRead{status, items, 11, false},
		"06":                                            News{},
		"07" + itemsHex:                                 Parting{items},
	}
)

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return data
}

func checkSamples[T any](t *testing.T, samples map[string]T, encode func(T) []byte, parse func([]byte) (T, error)) {
	for text, want := range samples {
		data := unhex(t, text)
		require.Equal(t, data, encode(want))
		got, err := parse(data)
		require.NoError(t, err)
		require.Equal(t, want, got)

		for end := range data {
			_, err = parse(data[:end])
			require.ErrorIs(t, err, ErrMalformed, "%x", data[:end])
		}
		_, err = parse(append(data, 0))
		require.ErrorIs(t, err, ErrMalformed)
	}
}

func TestGoldenRequests(t *testing.T) { checkSamples(t, requests, Request.Request, ParseRequest) }
func TestGoldenReplies(t *testing.T)  { checkSamples(t, replies, Reply.Reply, ParseReply) }

func TestWhatIsOverALimitIsRefused(t *testing.T) {
	for _, req := range []Request{
		List{After: make([]Seq, MessageLanes+1)},
		Fetch{make([]Seq, MaxPage+1)},
		Fetch{[]Seq{1 << 63}},
		Put{[]Item{{Lane: Notes + 1}}},
		Put{[]Item{{Sealed: make([]byte, MaxSealed+1)}}},
	} {
		_, err := ParseRequest(req.Request())
		require.ErrorIs(t, err, ErrMalformed)
	}
	require.LessOrEqual(t, SizeOf(MaxSealed), MaxLoad)
	require.LessOrEqual(t, MaxLoad/SizeOf(0), MaxPage)
}

func fuzz[T any](f *testing.F, samples map[string]T, encode func(T) []byte, parse func([]byte) (T, error)) {
	for text := range samples {
		f.Add(unhex(f, text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if frame, err := parse(data); err == nil {
			again, err := parse(encode(frame))
			require.NoError(t, err)
			require.Equal(t, frame, again)
		}
	})
}

func FuzzParseRequest(f *testing.F) { fuzz(f, requests, Request.Request, ParseRequest) }
func FuzzParseReply(f *testing.F)   { fuzz(f, replies, Reply.Reply, ParseReply) }
