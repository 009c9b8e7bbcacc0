// The model's download, and then its reading of the bookmarks.

import { html } from "../../lib/html.js";
import { figure } from "../../lib/words.js";
import { Notice, Progress } from "../../parts/basics.js";

export function Reading({ model, unread, total }) {
  if (model.state === "downloading") {
    return html`<${Progress} label=${model.text} done=${model.done_bytes} total=${model.total_bytes} />`;
  }
  if (model.state !== "ready")
    return html`<${Notice} text=${model.text} tone=${model.state === "failed" ? "bad" : "mild"} />`;
  if (!unread) return null;
  const done = Math.max(0, total - unread);
  return html`<${Progress} label="Reading your bookmarks: ${figure(unread)} to go" done=${done} total=${total} />`;
}
