// Exports and imports tracks.

import { $, ask, attempt, toast } from "./dom.js";
import { refreshTrails } from "./map/trails.js";
import { request } from "./node.js";

for (const button of document.querySelectorAll("[data-export]")) {
  const format = button.dataset.export;
  // A plain link could not carry the token.
  button.onclick = () => attempt(async () => {
    const href = URL.createObjectURL(await (await request("GET", `export?format=${format}`)).blob());
    Object.assign(document.createElement("a"), { href, download: `posse.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

$("import").onclick = () => $("import-file").click();

$("import-file").onchange = ({ target }) => attempt(async () => {
  const [file] = target.files;
  target.value = "";
  const as = await ask("Whose track is this?", "Import", file.name.replace(/\.\w+$/, ""));
  if (!as) return;
  const response = await request("POST", `import?${new URLSearchParams({ as, file: file.name })}`, file);
  const { name, points, added } = await response.json();
  toast(`${name}: ${points} points, ${added} of them new.`);
  refreshTrails();
});
