import { html } from "../../lib/html.js";
import { state } from "../../lib/state.js";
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
  const topics = entry.topics.map((topic) => state.choices.topics[topic]).join(", ");
  return html`
    <${Row} bookmark=${entry} facts=${[topics, CAUSES[entry.cause], when(entry.at)]} buttons=${buttons}>
      <${Facts} facts=${[entry.detail]} />
    <//>
  `;
}
