// Tagveil decides what to advise, and words it. All that is added here is where each button leads.

import { siteLink } from "../../lib/address.js";
import { html } from "../../lib/html.js";
import { prose } from "../../parts/basics.js";

const VIEWS = {
  purge_decoys: "decoys",
  hide_to_threshold: "protection",
  forge: "protection",
  no_cure: "protection",
};

export function Advice({ site, about }) {
  const step = ({ code, text, button }) => html`
    <p>${prose(text)}</p>
    ${button && code in VIEWS && html`<a class="button" href=${siteLink(site, VIEWS[code])}>${button}</a>`}
  `;
  return site.advice.filter((each) => each.about === about).map(step);
}
