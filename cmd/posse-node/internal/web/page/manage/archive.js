// The chat of a past operation, which can only be read.

import { drawText } from "../chat/text.js";
import { PAGE } from "../chat/unread.js";
import { $, attempt, list, show } from "../dom.js";
import { isolate } from "../format.js";
import { get } from "../node.js";
import { openTab } from "../tabs.js";

const log = $("archive-log");
const drawRows = list($("archive-messages"), { template: "message-row", key: (m) => m.id, draw: drawText });

/** @type {(query: {operation: string, before?: string}) => Promise<Message[]>} */
const fetchPage = (query) => get(`messages?${new URLSearchParams({ ...query, limit: String(PAGE) })}`);

/**
 * Shows a page of texts above the later ones, which stay where they are on the screen.
 * @type {(operation: string, page: Message[], later: Message[]) => void}
 */
function draw(operation, page, later) {
  const texts = [...page, ...later];
  const below = later.length ? log.scrollHeight - log.scrollTop : 0;
  show($("archive-title"), `Past operation: ${isolate(operation)}`);
  drawRows(texts);
  $("archive-empty").hidden = texts.length > 0;
  $("archive-earlier").hidden = page.length < PAGE;
  log.scrollTop = log.scrollHeight - below;
  log.focus();

  const earlier = () => attempt(async () => {
    const page = await fetchPage({ operation, before: texts[0].id });
    if ($("archive-earlier").onclick === earlier) draw(operation, page, texts); // Or else something newer is shown.
  });
  $("archive-earlier").onclick = earlier;
}

/** @param {Operation} operation */
export async function readArchive({ name }) {
  const page = await fetchPage({ operation: name });
  openTab("archive");
  draw(name, page, []);
}

$("archive-back").onclick = () => openTab("manage");
