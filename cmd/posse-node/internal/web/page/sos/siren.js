// The alarm's sound. Browsers allow none until the page has been touched, so
// the page says so until it has.

import { $ } from "../dom.js";

const audio = new AudioContext();
/** @type {OscillatorNode[]} */
let tone = [];

// Safari otherwise obeys the phone's silent switch.
if (navigator.audioSession) navigator.audioSession.type = "playback";

const drawNotice = () => ($("muted").hidden = audio.state === "running");
audio.onstatechange = drawNotice;
drawNotice();

// Not on pointerdown: the notice would go, and move the page under the finger.
for (const type of ["click", "keyup"]) addEventListener(type, () => audio.resume(), true);

/**
 * Starts or stops the siren. It needs no timer, so it carries on in a hidden tab.
 * @param {boolean} on
 */
export function sound(on) {
  if (on && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(400);
  if (on === (tone.length > 0)) return;
  if (!on) {
    for (const oscillator of tone) oscillator.stop();
    tone = [];
    return;
  }
  const voice = new OscillatorNode(audio, { type: "square", frequency: 1000 });
  const sweep = new OscillatorNode(audio, { type: "triangle", frequency: 1.5 });
  sweep.connect(new GainNode(audio, { gain: 300 })).connect(voice.frequency);
  voice.connect(new GainNode(audio, { gain: 0.4 })).connect(audio.destination);
  tone = [voice, sweep];
  for (const oscillator of tone) oscillator.start();
}
