// How the node is doing: its links, its airtime, its GPS, its bridges and its clock. A phone also sees whether it is reporting.

import { $, all, fill, list, show } from "./dom.js";
import { duration, isolateWithin, join } from "./format.js";
import { NETWORKS } from "./guests/name.js";
import { obstacle } from "./phone/report.js";
import { since, state, watch } from "./state.js";
import { role } from "./token.js";

/**
 * @typedef {object} Card
 * @property {string} title
 * @property {string} [state]
 * @property {boolean} [good]
 * @property {string | null} [fault]
 * @property {number} [used] the fraction of the airtime budget
 * @property {Words[]} [lines]
 */

/** @type {(radio: Radio | null) => Card} */
function radioCard(radio) {
  if (!radio) return { title: "Radio", state: "none", lines: ["Start the node with --radio to use one."] };
  const used = radio.budget_s ? radio.airtime_s / radio.budget_s : undefined;
  return {
    title: "Radio",
    state: radio.up ? "up" : "down",
    good: radio.up,
    fault: join([radio.error ?? (!radio.up && "Not open yet."), ...radio.warnings], "\n"),
    used,
    lines: [
      used !== undefined && `Airtime: ${radio.airtime_s.toFixed(1)} s of ${Math.round(radio.budget_s)} s in the last hour`,
      `A beacon about every ${duration(radio.interval_s)}`,
      radio.slowed && `Slowed: ${radio.slowed}`,
      radio.heard_time ? `Crew last heard ${duration(since(radio.heard_time))} ago` : "Nobody in the crew heard yet",
      join([radio.firmware, radio.settings]),
    ],
  };
}

/** @type {(ip: IP) => Card} */
const ipCard = ({ neighbours, peers }) => ({
  title: "IP",
  state: neighbours ? `${neighbours} connected` : "nobody connected",
  good: neighbours > 0,
  fault: join(peers.map((p) => p.error && `${p.addrs[0].split("/p2p/")[0]}: ${p.error}`), "\n"),
  lines: [peers.length > 0 && `${peers.filter((p) => p.up).length} of ${peers.length} configured peers up`],
});

/** @type {(gps: GPS | null) => Card} */
function gpsCard(gps) {
  if (!gps) return { title: "GPS", state: "none", lines: ["Start the node with --gps, or set your position under Crew."] };
  return {
    title: "GPS",
    state: gps.connected ? gps.kind : "down",
    good: gps.connected,
    fault: gps.error,
    lines: [
      gps.fix_time ? `Last fix ${duration(since(gps.fix_time))} ago` : "No fix yet",
      gps.bad_lines > 0 && `${gps.bad_lines} damaged lines skipped`,
    ],
  };
}

/** @type {(bridge: Bridge) => Card} */
export const bridgeCard = ({ guest, error, warnings }) => ({
  title: `${NETWORKS[guest]} bridge`,
  state: error === null ? "up" : "down",
  good: error === null,
  fault: join([error, ...warnings], "\n"),
});

/** @returns {Card} */
function phoneCard() {
  const fault = obstacle();
  return {
    title: "Your position",
    state: fault ? "Not reporting" : "Reporting",
    good: !fault,
    fault,
    lines: ["It is sent only while this page is on screen: not if the page is hidden, or the screen is off."],
  };
}

/** @type {(status: Status) => Card[]} */
const cards = (s) => [
  radioCard(s.radio),
  ipCard(s.ip),
  (role === "owner" || s.gps !== null) && gpsCard(s.gps),
  ...s.bridges.map(bridgeCard),
  !s.clock.date && { title: "Clock", fault: "The node does not know the date. Set its clock, or give it a GPS." },
  s.clashes > 0 && { title: "Identity", fault: `Another node has used our id ${s.clashes} times. Was this node's disk cloned?` },
  s.cot_error !== null && { title: "TAK feed", fault: s.cot_error },
  s.caltopo_error !== null && { title: "CalTopo", fault: s.caltopo_error },
  s.store_error !== null && { title: "Disk", fault: s.store_error },
  s.warnings.length > 0 && { title: "Warnings", fault: s.warnings.join("\n") },
].filter((card) => card !== false);

/** @param {Card} radio */
function radioSummary({ good, used = 0 }) {
  if (!good) return "Radio down";
  return used > 0.75 ? `Airtime ${Math.round(100 * used)}%` : "Radio up";
}

/** @type {(element: HTMLElement, card: Card) => void} */
function light(element, { good, fault }) {
  element.dataset.light = good ? "good" : fault ? "bad" : "off";
}

/** @param {HTMLElement} parent */
export const cardList = (parent) => list(parent, {
  template: "link-row",
  key: (/** @type {Card} */ card) => card.title,
  draw(row, card) {
    fill(row, { title: card.title, state: card.state, fault: card.fault && isolateWithin(card.fault), lines: join(card.lines ?? [], "\n") });
    light(all(".light", row)[0], card);
    Object.assign(all("meter", row)[0], { hidden: card.used === undefined, value: card.used ?? 0 });
  },
});
const drawRows = cardList($("links"));

watch(() => {
  const shown = cards(state.status);
  const [radio, ip] = shown;
  if (role === "phone") {
    const phone = phoneCard();
    shown.unshift(phone);
    show($("summary-phone"), phone.state);
    light($("summary-phone"), phone);
  }
  drawRows(shown);
  show($("faults"), shown.filter((card) => card.fault).length);
  show($("summary-radio"), state.status.radio && radioSummary(radio));
  show($("summary-ip"), ip.good ? `IP ${state.status.ip.neighbours}` : "No IP");
  light($("summary-radio"), radio);
  light($("summary-ip"), ip);
});
