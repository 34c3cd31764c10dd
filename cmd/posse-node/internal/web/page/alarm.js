// Shows every SOS, and sounds until a person somewhere in the crew answers it.

import { $, ask, fill, list, mark } from "./dom.js";
import { clock, coordinates, join } from "./format.js";
import { range } from "./geo.js";
import { reveal } from "./map/map.js";
import { post } from "./node.js";
import { fixText, isPlaced, isSelf } from "./person.js";
import { sound } from "./siren.js";
import { change, me, state, watch } from "./state.js";

// The calls that their own caller has silenced here. Nobody else can.
const hushed = new Set();

const isCaller = (p) => isSelf(p) || p === me();
const isLoud = (p) => p.sos === "raised" && !hushed.has(p.sos_call.id);

const actions = {
  answer: ({ name }) => post("sos/answer", { name }),
  show: reveal,
  hush(p) {
    hushed.add(p.sos_call.id);
    change();
  },
  async explain({ name, sos_call: call }) {
    const text = await ask("What is wrong? This sounds the alarm again.", "Send", call.text);
    if (text) await post("sos", { name, text });
  },
  async cancel({ name }) {
    if (await ask(`Tell the crew that ${name} no longer needs help?`, "End the SOS")) await post("sos/cancel", { name });
  },
};

function title(p) {
  const whose = p === me() ? "Your SOS" : `SOS from ${p.name}`;
  if (p.sos === "answered") return `${whose}: answered by ${p.sos_call.answered_by.join(", ")}`;
  return isCaller(p) ? `${whose}: no answer yet` : whose;
}

const drawRows = list($("alarms"), {
  template: "alarm-row",
  key: (p) => p.id,
  actions,
  draw(row, p) {
    const raised = p.sos === "raised";
    mark(row, { raised });
    fill(row, {
      title: title(p),
      text: p.sos_call.text,
      where: join([clock(p.sos_call.time), range(me(), p), isPlaced(p) && coordinates(p), fixText(p)]),
      answer: raised && !isCaller(p) && "Answer",
      show: isPlaced(p) && p !== me() && "Show",
      explain: p === me() && "Say why",
      hush: isLoud(p) && isCaller(p) && "Quiet",
      cancel: p.ours && "End",
    });
  },
});

watch(() => {
  const callers = state.people.filter((p) => p.sos);
  const raised = callers.filter((p) => p.sos === "raised");
  drawRows([...raised, ...callers.filter((p) => p.sos !== "raised")]);
  document.body.classList.toggle("alarmed", raised.length > 0);
  document.title = raised.length ? `SOS: ${raised.map((p) => p.name).join(", ")}` : `${state.status.name} · posse`;
  sound(callers.some(isLoud));
});
