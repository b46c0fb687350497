// A picture of the search, in a dialog.
import { call } from "../api.js";
import { dialog, html, picture, put } from "../dom.js";
import { t } from "../words.js";

export async function treeDialog({ path, view }, player) {
  const content = html("div", { class: "search-tree" }, t("Analysing…"));
  const footer = html("p");
  const box = dialog(t("The search's tree"), content, footer);
  try {
    const { svg } = await call("POST", `${path}/tree`, { node: view.node, player });
    const drawn = picture(svg);
    const { width } = drawn.viewBox.baseVal;
    drawn.style.width = `clamp(${0.7 * width}px, 96vw - 44px, ${width}px)`;
    put(content, drawn);
    content.scrollLeft = (content.scrollWidth - content.clientWidth) / 2;
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    box.addEventListener("close", () => URL.revokeObjectURL(href));
    put(footer, html("a", { href, download: "tree.svg" }, t("Save as SVG")));
  } catch (error) {
    put(content, html("p", { class: "problem", role: "alert" }, error.message));
  }
}
