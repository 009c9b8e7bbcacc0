// The rules that make a new bookmark private.

import { html, useState } from "../../lib/html.js";
import { state } from "../../lib/state.js";
import { splitAtCommas } from "../../lib/words.js";
import { Card, Notice } from "../../parts/basics.js";
import { Chips, Input, Tick } from "../../parts/fields.js";

export const savedRules = (site) => ({ keep_private: site.keep_private.toSorted(), only_public: site.only_public });

function PublicTags({ tags, edit }) {
  const [typed, setTyped] = useState("");
  // What is being typed stays as it is, commas and all, unless the tags were changed some other way.
  const value = splitAtCommas(typed).join() === tags.join() ? typed : tags.join(", ");
  const changed = ({ target }) => {
    setTyped(target.value);
    edit({ only_public: splitAtCommas(target.value) });
  };
  return html`
    <${Input}
      label="Tags that may be public"
      hint="With commas between. With none, every new bookmark is private."
      value=${value}
      onInput=${changed}
    />
  `;
}

export function NewSaves({ site, draft: { keep_private: topics, only_public: tags }, edit }) {
  const every = topics.includes("all");
  const options = [["all", "Every topic"], ...(every ? [] : Object.entries(state.choices.topics))];
  const choose = (chosen) => edit({ keep_private: chosen.includes("all") ? ["all"] : chosen });
  return html`
    <${Card} title="Keep new bookmarks private">
      <p class="quiet">
        A save through Tagveil is made private before it reaches the site. Any other is public until the next check. You
        are told, and can publish it with one click.
      </p>
      <${Notice} text=${site.unchecked?.text} />
      <${Chips} title="When they point to" options=${options} chosen=${topics} onChange=${choose} />
      <small>Health also covers mental health, addiction and pregnancy.</small>
      <${Tick} checked=${tags !== null} onChange=${(on) => edit({ only_public: on ? [] : null })}>
        <b>The certain way:</b> keep every new bookmark private, unless it has a tag that I name
      <//>
      ${tags && html`<${PublicTags} tags=${tags} edit=${edit} />`}
    <//>
  `;
}
