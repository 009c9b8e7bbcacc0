import { html } from "../../lib/html.js";
import { state } from "../../lib/state.js";
import { Card } from "../../parts/basics.js";
import { Chips } from "../../parts/fields.js";

export const savedRules = (site) => ({ keep_private: site.keep_private.toSorted() });

export const NewSaves = ({ draft, edit }) => html`
  <${Card} title="Keep new bookmarks private">
    <p class="quiet">
      A save through Tagveil is made private before it reaches the site. Any other is public until the next check. You
      are told, and can publish it with one click.
    </p>
    <${Chips}
      title="When they point to"
      options=${Object.entries(state.choices.topics)}
      chosen=${draft.keep_private}
      onChange=${(keep_private) => edit({ keep_private })}
    />
  <//>
`;
