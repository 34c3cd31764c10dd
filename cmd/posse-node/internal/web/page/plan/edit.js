// Sends a change of a shape, and shows what the node has to say of it.

import { $, notify } from "../dom.js";
import { isolate } from "../format.js";
import { post } from "../node.js";
import { onOperation } from "../state.js";

/** @param {Words} text */
const say = (text) => notify($("edited"), text);
$("edited-seen").onclick = () => say("");
onOperation(() => say(""));

/** @param {ShapeEdit} edit */
export async function editShape(edit) {
  /** @type {Shape & {notes: string[]}} */
  const shape = await (await post("plan", edit)).json();
  if (shape.notes.length > 0) say(`“${isolate(shape.name)}”: ${shape.notes.join(" ")}`);
  return shape;
}
