// The owner's panel of guests: the node's bridges, and whom to admit or ignore.

import { ask } from "../ask.js";
import { $, fill, list, mark, show } from "../dom.js";
import { isolate, join } from "../format.js";
import { post } from "../node.js";
import { state, watch } from "../state.js";
import { bridgeCard, cardList } from "../status.js";
import { openTab } from "../tabs.js";
import { askForGuests, guests, hosts, waits } from "./heard.js";
import { bareName, fullName, guestText } from "./name.js";

/** @type {(verb: "admit" | "ignore", guest: Guest) => Promise<void>} */
async function decide(verb, { id }) {
  await post(`guests/${verb}`, { name: id });
  await askForGuests();
}

/** @param {Guest} guest */
async function ignore(guest) {
  const cost = guest.calling ? "The crew will not be told of their call for help." : guest.admitted && "They leave the crew's map, and any SOS of theirs ends.";
  if (!cost || (await ask(`Ignore ${isolate(fullName(guest))}? ${cost}`, "Ignore"))) await decide("ignore", guest);
}

/** @param {Guest} guest */
const standing = (guest) => (guest.calling ? "Calls for help" : waits(guest) ? "Waiting" : guest.admitted ? "Admitted" : "Ignored");

/** @param {Guest} guest */
const rank = (guest) => (guest.calling ? 0 : waits(guest) ? 1 : guest.admitted ? 2 : 3);

const drawBridges = cardList($("bridges"));
const drawRows = list($("guests"), {
  template: "guest-row",
  key: (/** @type {Guest} */ guest) => guest.id,
  actions: { admit: (guest) => decide("admit", guest), ignore },
  draw(row, guest) {
    mark(row, { calling: guest.calling, waiting: waits(guest), ignored: guest.ignored });
    fill(row, {
      name: bareName(guest),
      guest: guestText(guest),
      standing: standing(guest),
      id: join([`id ${guest.id}`, guest.address && isolate(guest.address)]),
      admit: !guest.admitted && "Admit",
      ignore: !guest.ignored && "Ignore",
    });
  },
});

$("open-guests").onclick = () => openTab("guests");
$("guests-back").onclick = () => openTab("crew");

watch(() => {
  const waiting = guests().filter(waits).length;
  $("open-guests").hidden = !hosts();
  show($("waiting"), waiting > 0 && `${waiting} waiting`);
  if (state.tab !== "guests") return;

  drawBridges(state.status.bridges.map(bridgeCard));
  $("no-guests").hidden = guests().length > 0;
  drawRows(guests().toSorted((a, b) => rank(a) - rank(b)));
});
