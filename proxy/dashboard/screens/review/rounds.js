// Ten bookmarks at a time. Tagveil keeps the answers, and ranks the rest by them.

import { urlsOf } from "../../hiding/work.js";
import { go } from "../../lib/address.js";
import { callSite } from "../../lib/api.js";
import { html, useLayoutEffect } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { figure } from "../../lib/words.js";
import { Button, Form, useAction } from "../../parts/actions.js";
import { Card, Notice } from "../../parts/basics.js";
import { Paged, Row, RowButton } from "../../parts/bookmarks.js";
import { markOf, useDraft } from "./drafts.js";
import { nameOf, reviewLink } from "./matters.js";
import { Reading } from "./reading.js";
import { Steps } from "./steps.js";
import { Keys, Ten } from "./ten.js";

function Answers({ title, bookmarks, label, change }) {
  if (!bookmarks.length) return null;
  const button = (bookmark) =>
    html`<${RowButton} label=${label} bookmark=${bookmark} onClick=${() => change([bookmark.url])} />`;
  const row = (bookmark) => html`<${Row} key=${bookmark.url} bookmark=${bookmark} buttons=${button(bookmark)} />`;
  return html`
    <details>
      <summary>${title} (${figure(bookmarks.length)})</summary>
      <${Paged} items=${bookmarks.toReversed()} draw=${row} />
    </details>
  `;
}

export function Rounds({ site, status, matter }) {
  const path = `/review/${matter.id}`;
  // Only what the user does brings a new ten: they must not change under the reader's eyes.
  const { data: round, error, reload, replace } = useLoad(() => callSite(site, "GET", path), []);
  useLayoutEffect(() => void (round && !round.next.length && reload()), [status]);
  const [draft, setDraft] = useDraft(`ticks/${site.name}/${matter.id}`, { ticks: [], rounds: [] });
  const ticked = (bookmark) => draft.ticks.includes(markOf(bookmark));
  const answer = async (answers) => replace(await callSite(site, "POST", path, answers));

  function tick(bookmarks, wanted) {
    const marks = bookmarks.map(markOf);
    setDraft(({ ticks }) => ({ ticks: [...ticks.filter((mark) => !marks.includes(mark)), ...(wanted ? marks : [])] }));
  }

  async function next() {
    await answer({
      about: urlsOf(round.next.filter(ticked)),
      unrelated: urlsOf(round.next.filter((each) => !ticked(each))),
    });
    setDraft({ ticks: [], rounds: [...draft.rounds, round.next.map(markOf)] });
  }

  const [back] = useAction(async () => {
    if (!draft.rounds.length) return;
    const wasLast = (bookmark) => draft.rounds.at(-1).includes(markOf(bookmark));
    const about = round.about.filter(wasLast);
    await answer({ forget: urlsOf([...about, ...round.unrelated.filter(wasLast)]) });
    setDraft({ ticks: about.map(markOf), rounds: draft.rounds.slice(0, -1) });
  });

  // Those left unticked here may not have been read, so they are not called unrelated: that would keep them public.
  async function finish() {
    await callSite(site, "POST", path, { about: urlsOf(round.next.filter(ticked)) });
    setDraft({ ticks: [] });
    go(reviewLink(site, matter, "margin"));
  }

  if (!round) return html`<${Notice} text=${error} />`;
  const waiting = round.unread > 0 && !round.next.length;
  const enough = !waiting && (!round.worth_going_on || !round.next.length);
  const here = round.next.filter(ticked).length;
  const bar = html`
    <div class="bar-below">
      <span role="status">
        <b>${figure(round.about.length + here)} ticked</b>${round.looked > 0 && `, ${figure(round.looked)} looked at`}.
        ${round.looked > 0 || enough ? html`<span class=${enough ? "good" : "quiet"}>${round.advice}</span>` : null}
      </span>
      <div class="buttons">
        ${draft.rounds.length > 0 && html`<${Button} onClick=${back}>Back<//>`}
        <${Button} class=${enough ? "primary" : null} onClick=${finish}>Finish…<//>
        ${round.next.length > 0 && html`<button class=${enough ? null : "primary"}>${here ? "Next ten" : "None of these"}</button>`}
      </div>
    </div>
  `;
  const ten = html`
    <${Form} onSubmit=${next} buttons=${bar}>
      <div class="spread">
        <p class="quiet">
          Tick any that could let a stranger guess, even indirectly. Those that you pass over stay public.
        </p>
        <${Keys} />
      </div>
      ${round.next.length > 0 && html`<${Ten} bookmarks=${round.next} ticked=${ticked} tick=${tick} back=${back} />`}
    <//>
  `;
  const title = matter.words
    ? html`Which of these give away ${nameOf(matter)}?`
    : "Which of these would you rather keep private?";
  return html`
    <${Card} title=${title} aside=${html`<${Steps} site=${site} matter=${matter} />`}>
      ${waiting ? html`<${Reading} model=${status.model} unread=${round.unread} total=${site.bookmarks} />` : ten}
      <${Answers}
        title="Ticked so far"
        bookmarks=${round.about}
        label="Untick"
        change=${(unrelated) => answer({ unrelated })}
      />
      <${Answers}
        title="Left unticked"
        bookmarks=${round.unrelated}
        label="Tick"
        change=${(about) => answer({ about })}
      />
    <//>
  `;
}
