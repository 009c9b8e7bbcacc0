// The verdict, and the bookmarks behind it.

import { call, sitePath } from "./api.js";
import { facts, hostOf, moreButton, row, rowButton, titleOf } from "./bookmarks.js";
import { action, answers, card, choice, h, latestOnly, link, openDialog, question, quiet, region, toast } from "./dom.js";
import { hide } from "./hiding.js";
import { count, figure, makesDecoys } from "./words.js";

const TONES = { warning: "bad", clear: "good" };
const TOPICS_SHOWN = 4;
const PAGE = 10;

// Resolves to what the user calls not sensitive, or to nothing.
async function askScope(finding, bookmark) {
  const scopes = {
    urls: [bookmark.url, "This bookmark", titleOf(bookmark)],
    words: [bookmark.word, `The word “${bookmark.word}”`, "It no longer counts in any bookmark."],
    topics: [finding.topic, `The whole topic: ${finding.label}`, "It is no longer reported for this site."],
  };
  const choices = Object.entries(scopes).filter(([, [value]]) => value).map(([key, [, ...words]]) => choice("scope", key, words));
  const group = h("fieldset", { class: "region", "aria-labelledby": "question" }, choices);
  group.elements[0].checked = true;
  const buttons = answers(h("button", {}, "Cancel"), h("button", { value: "yes", class: "primary" }, "Not sensitive"));
  if (!(await openDialog(question("What is not sensitive?"), group, buttons).answer)) return null;
  const key = group.querySelector(":checked").value;
  return { [key]: [scopes[key][0]] };
}

function audienceLine(name, site, switchTo) {
  const [text, other, label] =
    site.audience === "public"
      ? ["This is what visitors can see.", "operator", "Count private bookmarks too"]
      : ["This is what whoever runs the site can see, private bookmarks included.", "public", "Count only what visitors see"];
  // The audience also decides who sees the decoys, which needs consent.
  const control = makesDecoys(site.mode)
    ? h("a", { id: "audience", href: link({ site: name, view: "protection" }) }, "Change")
    : h("button", { id: "audience", class: "link", onclick: switchTo(other) }, label);
  return quiet(text, " ", control);
}

export function findingsCard(context) {
  const { name, choices, refresh } = context;
  const [opened, limits] = [new Set(), {}];
  let site, found, loadedFor, everyTopic;

  async function send(job, scope) {
    await call("POST", sitePath(name, `/findings/${job}`), scope);
    loadedFor = null;
    await refresh();
  }

  async function restore(scope) {
    await send("restore", scope);
    toast("It counts again.");
  }

  const dismiss = (finding, bookmark) =>
    action(async () => {
      const scope = await askScope(finding, bookmark);
      if (!scope) return;
      await send("dismiss", scope);
      toast("Marked as not sensitive.", "good", () => restore(scope));
    });
  const switchTo = (audience) =>
    action(async () => {
      await call("PATCH", sitePath(name), { audience });
      await refresh();
    });
  const remembered = (key, summary, ...children) =>
    h("details", { open: opened.has(key), ontoggle: ({ target }) => opened[target.open ? "add" : "delete"](key) }, h("summary", { id: `open-${key}` }, summary), children);

  function topicItem(finding, canHide) {
    const { topic, label, bookmarks, total, exposed } = finding;
    const line = (bookmark, place) =>
      row(bookmark, facts(hostOf(bookmark), `Why: ${bookmark.why}`), [
        !bookmark.public && h("span", { class: "pill" }, "Private"),
        rowButton(`dismiss-${topic}-${place}`, "Not sensitive…", bookmark, dismiss(finding, bookmark)),
      ]);
    const more = () => {
      limits[topic] = bookmarks.length + 5 * PAGE;
      draw();
    };
    const review = action(async () => {
      await hide(context, site, { topics: [topic] });
      // The pressed button may have gone with its finding.
      if (document.activeElement === document.body) document.getElementById("audience")?.focus({ preventScroll: true });
    });
    return h(
      "section",
      { class: "finding", "aria-label": label },
      h(
        "div",
        { class: "spread" },
        h("h3", {}, label, " ", h("span", { class: "count bad" }, figure(total)), exposed < total && h("small", {}, exposed ? ` ${figure(exposed)} public` : " all private")),
        canHide && exposed > 0 && h("button", { id: `hide-${topic}`, "aria-label": `Hide… ${label}`, onclick: review }, "Hide…"),
      ),
      h("p", {}, finding.inference, " ", h("span", { class: "quiet" }, finding.pattern)),
      remembered(topic, `See the ${total === 1 ? "bookmark" : count(total, "bookmark")}`, h("ul", { class: "log" }, bookmarks.map(line)), moreButton(`more-${topic}`, total - bookmarks.length, more)),
    );
  }

  function dismissedList(dismissed) {
    const names = { topics: (topic) => `The topic ${choices.topics[topic]}`, words: (word) => `The word “${word}”`, urls: (url) => url };
    const items = Object.entries(names).flatMap(([key, say]) =>
      dismissed[key].map((value, place) => {
        const undo = h("button", { id: `restore-${key}-${place}`, "aria-label": `Undo: ${say(value)}`, onclick: action(() => restore({ [key]: [value] })) }, "Undo");
        return h("li", {}, h("div", {}, h("bdi", {}, say(value))), h("div", { class: "buttons" }, undo));
      }),
    );
    return items.length > 0 && remembered("dismissed", `Marked as not sensitive (${figure(items.length)})`, h("ul", { class: "log" }, items));
  }

  const verdict = region((now) => [
    h("h2", { class: `verdict ${TONES[now.verdict.level] ?? ""}` }, now.verdict.headline),
    h("p", {}, now.verdict.text),
    now.unscanned > 0 && quiet(`${count(now.unscanned, "bookmark")} still to be checked.`),
    audienceLine(name, now, switchTo),
  ]);
  const topics = region((findings, left, dismissed, refusal) => {
    const showAll = () => {
      everyTopic = true;
      draw();
      document.querySelectorAll(".finding summary")[findings.length].focus();
    };
    return [
      findings.map((finding) => topicItem(finding, !refusal)),
      left > 0 && h("button", { id: "topics", onclick: showAll }, `Show ${left} more topics`),
      findings.length > 0 && refusal && quiet(refusal),
      dismissedList(dismissed),
    ];
  });

  function draw() {
    const shown = everyTopic || found.findings.length <= TOPICS_SHOWN + 1 ? Infinity : TOPICS_SHOWN;
    const findings = found.findings.map(({ bookmarks, ...finding }) => ({
      ...finding,
      bookmarks: bookmarks.slice(0, limits[finding.topic] ?? PAGE),
      total: bookmarks.length,
      exposed: bookmarks.filter((each) => each.public).length,
    }));
    topics.show(findings.slice(0, shown), findings.slice(shown).length, found.dismissed, site.hiding.refusal);
  }

  const load = latestOnly(() => call("GET", sitePath(name, "/findings")), (answer) => (found = answer));
  return {
    element: card(null, verdict, topics),
    async update(latest) {
      site = latest;
      verdict.show({ verdict: site.verdict, unscanned: site.findings.unscanned, audience: site.audience, mode: site.mode });
      const wanted = JSON.stringify([site.revision, site.findings, site.audience]);
      if (wanted !== loadedFor) await load();
      loadedFor = wanted;
      if (found) draw();
    },
  };
}
