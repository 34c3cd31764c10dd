// The steps that bring in a guest. They hold the channels' keys, so the page has them only while it shows them.

import { $, attempt, element } from "../dom.js";
import { get } from "../node.js";
import { onOperation, state, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { qrCode } from "./qr.js";

/** @param {GuestApp["steps"][0]} step */
const stepOf = ({ text, link, qr }) => element("li", {}, text, qr.length > 0 && qrCode(qr), link && element("code", {}, link));

/** @type {(app: GuestApp, open: boolean) => HTMLElement} */
function entryOf({ title, warning, steps }, open) {
  const details = element("details", { name: "app" },
    element("summary", {}, element("span", { className: "title" }, title)),
    warning && element("p", { className: "fault" }, warning),
    element("ol", {}, ...steps.map(stepOf)),
  );
  return element("li", { className: "entry" }, Object.assign(details, { open }));
}

$("open-invite").onclick = () => attempt(async () => {
  /** @type {{apps: GuestApp[]}} */
  const { apps } = await get("guests/invite");
  const { bridges } = state.status;
  openTab("invite");
  $("apps").replaceChildren(...apps.map((app) => entryOf(app, bridges.length === 1 && app.guest === bridges[0].guest)));
});
$("invite-back").onclick = () => openTab("guests");

onOperation(() => state.tab === "invite" && openTab("guests")); // The keys have changed.
watch(() => state.tab === "invite" || $("apps").replaceChildren());
