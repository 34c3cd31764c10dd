// Tells the owner, on every view, of a call for help that waits for its guest to be admitted.

import { $, fill } from "../dom.js";
import { count, isolate, join } from "../format.js";
import { state, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { waitingCallers } from "./heard.js";
import { fullName } from "./name.js";

$("calling-show").onclick = () => {
  openTab("guests");
  $("guests").firstElementChild?.scrollIntoView({ block: "nearest" });
};

watch(() => {
  const [first, ...rest] = waitingCallers();
  $("calling").hidden = !first;
  $("calling-show").hidden = state.tab === "guests";
  fill($("calling"), { who: first && join([isolate(fullName(first)), rest.length > 0 && count(rest.length, "other")], " and ") });
});
