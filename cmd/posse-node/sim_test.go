package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSimGivesNullForWhatDoesNotApply(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"":                                    "spread_s confirmed_s held timely sos_s new_text_s",
		"--loss 100":                          "spread_s confirmed_s held timely sos_s new_text_s position_age_s",
		"--workload rollcall --sos --lora us": "timely new_text_s",
		"--workload backlog --texts 2":        "timely sos_s",
		"--workload chat --for 2h":            "sos_s new_text_s",
		"--workload rollcall --protocol meshtastic --loss 0": "confirmed_s timely sos_s new_text_s",
	} {
		var result map[string]*float64
		out := newUser(t).do(strings.Fields("sim --json --members 2 " + args)...)
		require.NoError(t, json.Unmarshal([]byte(out), &result))
		var nulls []string
		for key, value := range result {
			if value == nil {
				nulls = append(nulls, key)
			}
		}
		assert.ElementsMatch(t, strings.Fields(want), nulls, args)
		assert.Contains(t, result, "worst_freshness", args)
	}
}

func TestSimExplainsItself(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	out := u.do("sim", "--members", "2", "--workload", "rollcall", "--loss", "100", "--for", "1h")
	assert.Regexp(t, `(?s)worst freshness +0.0%.*held +0.0%.*spread +never`, out)
	for args, want := range map[string]string{
		"--workload party":                           "rollcall",
		"--workload strangers --protocol meshtastic": `meshtastic cannot run workload "strangers"`,
		"--workload backlog --texts 0":               "--texts: want a whole number from 1",
		"--lora mars":                                "--lora: ",
		"--for 3":                                    "--for: want a time",
	} {
		u.refused(want, strings.Fields("sim "+args)...)
	}
}
