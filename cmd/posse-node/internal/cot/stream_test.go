package cot

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
)

func pieces(r io.Reader) (all []string) {
	for stream := newStream(r); stream.Scan(); {
		all = append(all, stream.Text())
	}
	return all
}

// FuzzStream checks that a stream is cut the same however it arrives, that all that is taken
// from it is valid, and that any text in it comes through a chat of ours unchanged.
func FuzzStream(f *testing.F) {
	f.Add("<?xml version='1.0'?>\n" + raw("u", typePerson, `<contact callsign="A" endpoint="e"/><status battery="1"/><track course="2" speed="3"/>`))
	f.Add(raw("m", typeMarker, "<remarks><![CDATA[a<b]]>&#7;</remarks>") + raw("d", typeDelete, `<link uid="m"/><__forcedelete/>`))
	f.Add(raw("GeoChat.u.r.1", typeChat, `<__chat id="r"><chatgrp uid0="u"/></__chat><remarks>a&lt;&#13;&#10;</remarks>`))
	f.Add(`<!DOCTYPE event [<!ENTITY e "&e;">]><event uid="&e;"></event></event><event`)
	f.Fuzz(func(t *testing.T, stream string) {
		whole := pieces(strings.NewReader(stream))
		require.Equal(t, whole, pieces(iotest.OneByteReader(strings.NewReader(stream))))
		require.True(t, strings.HasPrefix(stream, strings.Join(whole, "")))
		for _, piece := range whole {
			r, err := parse([]byte(piece))
			if err != nil {
				continue
			}
			if fix := r.fix(); fix != nil {
				require.NoError(t, fix.Validate())
			}
			if m := r.marker(); m != nil {
				require.True(t, importable(m.ID) && (m.Deleted || m.Validate() == nil))
			}
			sent := chat(bridge.Message{ID: r.messageID(), From: r.Contact.Callsign, FromID: r.room(), Text: r.Remarks}).marshal(ten, chatLife)
			var back report
			require.NoError(t, xml.Unmarshal(sent, &back))
			require.Equal(t, r.Remarks, back.Remarks)
			require.Len(t, pieces(bytes.NewReader(sent)), 1)
		}
	})
}
