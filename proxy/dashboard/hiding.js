// Making bookmarks private, or public again: review the list, agree, watch, undo.

import { call, sitePath } from "./api.js";
import { facts, hostOf, leftAlone, moreButton, tagsOf, titleOf } from "./bookmarks.js";
import { action, answers, bullets, fill, h, notice, openDialog, question, quiet, region, tick, toast } from "./dom.js";
import { bits, count, figure, list, makesDecoys } from "./words.js";

const JOBS = {
  hide: { as: "private", listed: "hidden", opposite: "unhide" },
  unhide: { as: "public", listed: "restored", opposite: "hide" },
};
const PAGE = 200;
const PROGRESS_MILLISECONDS = 500;

export const askHiding = (name, rest, body) => call(body ? "POST" : "GET", sitePath(name, `/hiding${rest}`), body);

export function progressOf({ action: job, done, total }) {
  const words = `Making bookmarks ${JOBS[job].as}: ${figure(done)} of ${figure(total)}`;
  return [h("p", {}, words), h("progress", { max: total, value: done, "aria-label": words })];
}

// Resolves to the URLs that the user agrees to, which may be none.
async function review(job, { bookmarks, skipped, notices, risk }, offers) {
  const [{ as }, ticked] = [JOBS[job], new Set(bookmarks.map((each) => each.url))];
  if (!bookmarks.length) {
    await openDialog(question(`Nothing to make ${as}`), bullets(notices), leftAlone(skipped), answers(h("button", {}, "Close"))).answer;
    return [];
  }
  const yes = h("button", { value: "yes", class: "primary" });
  const every = h("input", { type: "checkbox", onchange: () => choose(bookmarks, every.checked) });
  const rows = h("div", { class: "review" });
  const [before, after] = risk ? [risk.before_bits, risk.after_bits].map(bits) : [];

  function choose(some, wanted) {
    for (const { url } of some) ticked[wanted ? "add" : "delete"](url);
    for (const box of rows.querySelectorAll("input")) box.checked = ticked.has(box.value);
    [every.checked, yes.disabled] = [ticked.size === bookmarks.length, !ticked.size];
    every.indeterminate = ticked.size > 0 && !every.checked;
    fill(yes, `Make ${count(ticked.size, "bookmark")} ${as}`);
  }

  function extend(from) {
    const item = (bookmark) => {
      const box = h("input", { type: "checkbox", value: bookmark.url, checked: ticked.has(bookmark.url), onchange: () => choose([bookmark], box.checked) });
      const copies = bookmark.copies > 1 && `Saved ${bookmark.copies} times`;
      return tick(box, h("b", { dir: "auto" }, titleOf(bookmark)), tagsOf(bookmark), facts(hostOf(bookmark), bookmark.why && `Why: ${bookmark.why}`, copies));
    };
    const more = moreButton(null, bookmarks.length - from - PAGE, () => {
      more.remove();
      extend(from + PAGE);
      rows.querySelectorAll("input")[from + PAGE].focus();
    });
    rows.append(...bookmarks.slice(from, from + PAGE).map(item), more || "");
  }

  extend(0);
  choose([]);
  const dialog = openDialog(
    question(`Make these ${as}?`),
    bookmarks.length > 1 && tick(every, `All ${figure(bookmarks.length)}`),
    rows,
    leftAlone(skipped),
    before !== after && quiet(`Hiding all of these takes the risk that visitors see from ${before} to ${after}.`),
    bullets(notices),
    offers,
    answers(h("button", {}, "Cancel"), yes),
  );
  return (await dialog.answer) ? [...ticked] : [];
}

export function outcomeText(job, outcome) {
  const { as, listed } = JOBS[job];
  const done = outcome[listed].length;
  return done ? `${count(done, "bookmark")} ${done === 1 ? "is" : "are"} now ${as}` : `No bookmark was made ${as}`;
}

// The work goes on in Tagveil if the dialog is closed.
async function carryOut(context, job, urls) {
  const { name, refresh } = context;
  const meter = region(progressOf);
  const stop = h("button", { type: "button", onclick: action(() => askHiding(name, "/stop", {})) }, "Stop");
  const dialog = openDialog(question("Working…"), meter, answers(stop, h("button", {}, "Carry on in the background")));
  const follow = () => askHiding(name, "/progress").then((now) => now && meter.show(now), () => {}); // the job's own answer tells of a failure
  const timer = setInterval(follow, PROGRESS_MILLISECONDS);
  meter.show({ action: job, done: 0, total: urls.length });
  let outcome;
  try {
    outcome = await askHiding(name, `/${job}`, { urls });
  } catch (error) {
    dialog.close();
    throw error;
  } finally {
    clearInterval(timer);
  }
  await refresh();
  const done = outcome[JOBS[job].listed].map((each) => each.url);
  if (!dialog.open) return toast(`${outcomeText(job, outcome)}. ${outcome.message}`, outcome.failed ? "bad" : "good");
  fill(
    dialog,
    question(outcomeText(job, outcome)),
    outcome.message && notice(outcome.message, outcome.failed ? "bad" : "mild"),
    leftAlone(outcome.skipped),
    job === "hide" && done.length > 0 && quiet("You still see them when you are logged in. You can make them public again under Hidden."),
    answers(done.length > 0 && h("button", { value: "undo" }, "Undo"), h("button", { class: "primary" }, "Done")),
  ).firstChild.focus();
  if (await dialog.answer) await carryOut(context, JOBS[job].opposite, done);
}

// `selection` is what /preview takes: topics, tags, urls or to_threshold.
export async function hide(context, site, selection) {
  const preview = await askHiding(context.name, "/preview", selection);
  const [keep, visitors] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  const topics = preview.offer_keep_private;
  const urls = await review("hide", preview, [
    topics.length > 0 && tick(keep, `From now on, keep new bookmarks private when they point to: ${list(topics.map((each) => context.choices.topics[each]))}`),
    preview.offer_public_audience && !makesDecoys(site.mode) && tick(visitors, "Count only what visitors see, so that hidden bookmarks leave the findings"),
  ]);
  if (!urls.length) return;
  const changes = { ...(keep.checked && { keep_private: [...site.keep_private, ...topics] }), ...(visitors.checked && { audience: "public" }) };
  if (Object.keys(changes).length) await call("PATCH", sitePath(context.name), changes);
  await carryOut(context, "hide", urls);
}

export async function unhide(context, selection) {
  const urls = await review("unhide", await askHiding(context.name, "/unhide/preview", selection));
  if (urls.length) await carryOut(context, "unhide", urls);
}
