// The ticked bookmarks and the likeliest of the rest, as one list whose length a slider sets.

import { Checklist } from "../../hiding/checklist.js";
import { NeedsLogin, passwordIn, PasswordOffer } from "../../hiding/logins.js";
import { wordsFor } from "../../hiding/wording.js";
import { askHiding, urlsOf } from "../../hiding/work.js";
import { callSite } from "../../lib/api.js";
import { html, useRef, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { count, figure, percent } from "../../lib/words.js";
import { Form } from "../../parts/actions.js";
import { Notice, Points } from "../../parts/basics.js";
import { LeftAlone, Paged, Row } from "../../parts/bookmarks.js";
import { Chips } from "../../parts/fields.js";
import { markOf, useDraft } from "./drafts.js";

import { labelOf } from "./matters.js";
import { Reading } from "./reading.js";

const MOST_PER_CENT = 40;
const FETCHED = 200; // of a margin that may hold thousands

function Slider({ share, size, rest, notice, setShare }) {
  return html`
    <div class="slider">
      <label for="margin"
        ><b>Margin: ${count(size, "more bookmark")}</b
        ><small>${percent(share)} of the ${figure(rest)} public ones that you did not tick</small></label
      >
      <input
        id="margin"
        type="range"
        min="0"
        max=${MOST_PER_CENT}
        value=${Math.round(share * 100)}
        onInput=${(event) => setShare(event.target.value / 100)}
      />
    </div>
    <${Notice} text=${size && notice} tone="mild" />
  `;
}

// Where Tagveil cannot hide, the list is still what the user needs.
const ToDelete = ({ site, bookmarks }) => html`
  <${Notice} text=${site.hiding.refusal} tone="mild" />
  <p>You ticked ${count(bookmarks.length, "public bookmark")}. Delete on the site whichever you mind.</p>
  <${Paged} items=${bookmarks} draw=${(bookmark) => html`<${Row} bookmark=${bookmark} />`} />
`;

// `hide` is given the request. Other matters that wait to be hidden share the one margin.
export function Margin({ site, model, matter, matters, hidden, hide }) {
  const [draft, setDraft] = useDraft(`margin/${site.name}/${matter.id}`, { share: null, spared: [], without: [] });
  const others = matters.filter((each) => each.id !== matter.id && each.sites[site.name]?.exposed);
  const along = others.map(({ id }) => id).filter((id) => !draft.without.includes(id));
  const ids = [matter.id, ...along];
  const [limit, setLimit] = useState(FETCHED);
  const visible = useRef(); // not followed during the work, which changes it all the time
  if (!hidden) visible.current = site.bookmarks;
  const ask = () => callSite(site, "POST", "/margin", { matters: ids, share: MOST_PER_CENT / 100, limit });
  const { data: lists, error } = useLoad(ask, [ids, limit, visible.current]);
  const { data: seen } = useLoad(() => callSite(site, "GET", "/visible?limit=1"), [visible.current]);
  const share = draft.share ?? lists?.default_share;
  const choice = { matters: ids, margin: share };
  const preview = () => (lists && !site.hiding.refusal ? askHiding(site, "/preview", choice) : Promise.resolve(null));
  const told = useLoad(preview, [choice, site.connected, visible.current], { wait: 200 });
  if (error) return html`<${Notice} text=${error} />`;
  if (!lists) return html`<${Reading} model=${model} unread=${site.findings.unscanned} total=${site.bookmarks} />`;
  if (site.hiding.refusal) return html`<${ToDelete} site=${site} bookmarks=${lists.about} />`;

  const size = Math.min(Math.floor(share * lists.rest + 1e-9), lists.most);
  const margin = lists.margin.slice(0, size); // some may be hidden already
  const unfetched = size - margin.length;
  const isSpared = (bookmark) => draft.spared.length > 0 && draft.spared.includes(markOf(bookmark));
  const bookmarks = [
    ...lists.about.map((each) => ({ ...each, why: null, note: "You ticked it" })),
    ...margin.filter((each) => each.public).map((each) => ({ ...each, note: "Margin" })),
  ];
  const spared = new Set(urlsOf(bookmarks.filter(isSpared)));
  const exact = told.current && told.data?.bookmarks.filter((each) => !isSpared(each));
  const total = exact ? exact.length : bookmarks.length + unfetched - spared.size;

  function setSpared(urls) {
    const listed = new Set(bookmarks.map(markOf));
    const now = bookmarks.filter(({ url }) => urls.has(url)).map(markOf);
    setDraft({ spared: [...draft.spared.filter((mark) => !listed.has(mark)), ...now] });
  }

  async function agree(values) {
    const chosen = (await askHiding(site, "/preview", choice)).bookmarks.filter((each) => !isSpared(each));
    await hide({ urls: urlsOf(chosen), matters: ids, password: passwordIn(values) }, [...spared]);
  }

  const unwarned = site.hiding.takes_down && !told.data; // of what taking down costs
  const left =
    seen?.total >= total && html`Visitors will then see <b>${figure(seen.total - total)} of ${figure(seen.total)}</b>.`;
  const bar = html`
    <div class="bar-below">
      <span>${left}</span>
      <div class="buttons">
        <button class="primary" disabled=${unwarned || Boolean(told.data?.cannot) || (!total && !matter.words)}>
          ${total || !matter.words ? wordsFor(site).hide.button(total) : "Check new saves only"}
        </button>
      </div>
    </div>
  `;
  const setAlong = (chosen) => setDraft({ without: others.map(({ id }) => id).filter((id) => !chosen.includes(id)) });
  return html`
    ${told.data?.cannot && html`<${NeedsLogin} site=${site} reason=${told.data.cannot} done=${told.reload} />`}
    <${Form} hidden=${hidden} onSubmit=${agree} buttons=${bar}>
      <div class="list-and-notes margin">
        <div class="region size">
          <${Slider}
            share=${share}
            size=${size}
            rest=${lists.rest}
            notice=${lists.notice}
            setShare=${(next) => setDraft({ share: next })}
          />
        </div>
        <${Checklist}
          bookmarks=${bookmarks}
          spared=${spared}
          setSpared=${setSpared}
          unfetched=${unfetched}
          fetchMore=${() => setLimit(2 * limit)}
        />
        <div class="notes">
          ${others.length > 0 && html`<${Chips} title="Hide with it" options=${others.map((each) => [each.id, labelOf(each)])} chosen=${along} onChange=${setAlong} />`}
          <${PasswordOffer} text=${told.data?.offer_password} />
          <${Notice} text=${told.error} />
          <${Points} texts=${(told.data?.notices ?? []).filter((text) => text !== lists.notice)} />
          <${LeftAlone} skipped=${told.data?.skipped ?? []} />
        </div>
      </div>
    <//>
  `;
}
