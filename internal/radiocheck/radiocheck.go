// Package radiocheck words what a person should know about how a radio is set up.
// A running node and the doctor of a stopped one say the same.
package radiocheck

import (
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// Radio returns the warnings about a radio that is used with a duty cycle and a region.
func Radio(info radio.Info, duty float64, region string) []string {
	warnings := law(info, duty)
	if info.Region != "" && !sameRegion(info.Region, region) {
		warnings = append(warnings, fmt.Sprintf("The companion's owner floods in %s, and we flood in %s. "+
			"If the repeaters here allow only the owner's, the whole crew needs that --region.", Region(info.Region), Region(region)))
	}
	if info.Companion {
		warnings = append(warnings, "While posse holds this companion, its owner can lose direct messages: "+
			"the radio acks them all, but may keep only 16. Use a spare radio.")
	}
	return warnings
}

// Channel is what a crew's radios must share. A zero field is not given.
type Channel struct {
	Settings meshcore.Settings
	Region   string
}

// Invite returns the warnings about settings of ours that overrule the crew's invite.
func Invite(ours, invite Channel) (warnings []string) {
	var none meshcore.Settings
	if ours.Settings != none && invite.Settings != none && !hearEachOther(ours.Settings, invite.Settings) {
		warnings = append(warnings, fmt.Sprintf("Our LoRa settings are %s, and the invite's are %s. "+
			"Members who follow the invite cannot hear us.", ours.Settings, invite.Settings))
	}
	// An invite that says nothing of radios does not say that there is no region.
	if ours.Region != "" && invite != (Channel{}) && !sameRegion(ours.Region, invite.Region) {
		warnings = append(warnings, fmt.Sprintf("We flood in %s, and the invite gives %s. "+
			"A repeater may pass on only one of the two.", Region(ours.Region), Region(invite.Region)))
	}
	return warnings
}

// Region names a region, or the lack of one, inside a sentence.
func Region(name string) string {
	if name == "" {
		return "no region"
	}
	return fmt.Sprintf("the region %q", name)
}

func sameRegion(a, b string) bool { return strings.TrimPrefix(a, "#") == strings.TrimPrefix(b, "#") }

// hearEachOther ignores the coding rate, which a LoRa packet's header carries.
func hearEachOther(a, b meshcore.Settings) bool {
	a.CR = b.CR
	return a == b
}
