// The main road: name a matter, tick its bookmarks, add a margin, hide them.

import { call } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { Notice } from "../../parts/basics.js";
import { Hiding } from "./hiding.js";
import { Matters } from "./matters.js";

import { Rounds } from "./rounds.js";

export function Review({ site, status, address }) {
  const id = address.matter === undefined ? null : Number(address.matter);
  const {
    data: matters,
    error,
    current,
    reload,
  } = useLoad(() => call("GET", "/matters?unnamed=true"), [site.revision, id]);
  if (!matters) return html`<${Notice} text=${error} />`;
  const matter = matters.find((each) => each.id === id);
  if (!matter && id !== null && !current) return null; // it has only just been added
  if (!matter) return html`<${Matters} site=${site} matters=${matters} reload=${reload} />`;
  const screen = ["margin", "done"].includes(address.step) ? Hiding : Rounds;
  return html`<${screen}
    step=${address.step}
    key=${id}
    site=${site}
    status=${status}
    matter=${matter}
    matters=${matters}
  />`;
}
