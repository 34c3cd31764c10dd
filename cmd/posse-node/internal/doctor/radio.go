package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/radiocheck"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// probeRadio describes the radio as it is, and warns of it as run would set it up.
func probeRadio(ctx context.Context, setup Setup) *api.Radio {
	overruled := radiocheck.Invite(radiocheck.Channel{Settings: setup.Radio.Settings, Region: setup.Region}, setup.Invite)
	found, err := radio.Inspect(ctx, setup.Radio)
	if err != nil {
		return &api.Radio{Error: new(err.Error()), Warnings: overruled}
	}
	used := found
	used.Settings, used.PowerDBm = cmp.Or(setup.Radio.Settings, found.Settings), cmp.Or(setup.Radio.PowerDBm, found.PowerDBm)
	return &api.Radio{
		Up: true, Firmware: &found.Firmware, Settings: new(found.Settings.String()),
		Warnings: slices.Concat(changes(found, used), radiocheck.Radio(used, setup.Duty, cmp.Or(setup.Region, setup.Invite.Region)), overruled),
	}
}

// changes says what run would have a companion save.
func changes(found, used radio.Info) (warnings []string) {
	used.Settings.FrequencyHz -= used.Settings.FrequencyHz % 1000 // A companion counts in kHz.
	if found.Companion && found.Settings != used.Settings {
		warnings = append(warnings, fmt.Sprintf("The companion is on %s, and the crew's settings are %s. "+
			"`posse-node run` will retune it, and it will stay so.", found.Settings, used.Settings))
	}
	if found.Companion && *found.PowerDBm != *used.PowerDBm {
		warnings = append(warnings, fmt.Sprintf("The companion is set to %d dBm. "+
			"`posse-node run` will set it to %d, and it will stay so.", *found.PowerDBm, *used.PowerDBm))
	}
	return warnings
}
