import { html } from "../../lib/html.js";
import { topicLabels } from "../../lib/state.js";
import { when } from "../../lib/words.js";
import { Facts, Row } from "../../parts/bookmarks.js";

const CAUSES = {
  chosen: "At your request",
  caught: "Saved as private",
  unjudged: "Saved as private, as it could not be checked in time",
  arrived: "Public for a while, then hidden",
};

// A row of the journal.
export function Entry({ entry, buttons }) {
  const cause = entry.state === "skipped" ? null : CAUSES[entry.cause]; // each says that it was hidden

  const topics = topicLabels(entry.topics).join(", ");
  return html`
    <${Row} bookmark=${entry} facts=${[topics, cause, when(entry.at)]} buttons=${buttons}>
      <${Facts} facts=${[entry.detail]} /> ${entry.altered && html`<small class="bad">${entry.altered}</small>`}
    <//>
  `;
}
