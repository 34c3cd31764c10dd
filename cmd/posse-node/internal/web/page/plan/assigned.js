// Tells whoever is given a shape, on every view, until they have seen it.

import { $, notify } from "../dom.js";
import { isolate, join, names } from "../format.js";
import { kept } from "../kept.js";
import { reveal } from "../map/map.js";
import { change, me, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { figures, isMine } from "./shape.js";

const MAX_NAMED = 3;

const seen = kept("seenAssignments", /** @type {string[]} */ ([]));

/** @param {Shape} shape */
const assignmentOf = ({ id, assignment }) => `${id} ${assignment}`;
const ours = () => figures().filter((figure) => figure.ours);
const news = () => ours().filter((figure) => !seen.get().includes(assignmentOf(figure))).sort((a, b) => Number(isMine(b)) - Number(isMine(a)));

/** @param {Shape} shape */
function sentence(shape) {
  const others = shape.assigned.filter((_, i) => shape.assigned_ids[i] !== me()?.id);
  const people = join([isMine(shape) && "you", names(others.slice(0, MAX_NAMED)), others.length > MAX_NAMED && "others"], " and ");
  return `${isolate(shape.assigned_by ?? shape.by)} assigned “${isolate(shape.name)}” to ${people}.`;
}

$("assigned-show").onclick = () => {
  openTab("markers");
  reveal(news()[0]);
};

$("assigned-seen").onclick = () => {
  seen.set(ours().map(assignmentOf));
  change();
};

watch(() => {
  const [first, ...rest] = news();
  notify($("assigned"), first && join([sentence(first), rest.length > 0 && `${rest.length} more under Plan.`], " "));
});
