// Hiding, decoys and both, side by side.

import { action, card, h, latestOnly, notice, quiet, region } from "./dom.js";
import { askHiding, hide } from "./hiding.js";
import { bits, count, percent } from "./words.js";

// Each is [kind, label, risk, risk once the decoys are filtered out].
function waysOf({ now_bits: now, decoys_bits: decoys, cure, points, rate, public_bookmarks: total }) {
  const point = cure ?? points.at(-1);
  const hides = point.hidden > 0;
  return [
    ["now", "Neither", now, now],
    hides && ["hiding", `Hide ${count(point.hidden, "bookmark")} (${percent(point.hidden / total)})`, point.hiding_bits, point.hiding_bits],
    ["decoys", `Decoys at ${percent(rate)}`, decoys, now],
    hides && ["both", "Both", point.both_bits, point.hiding_bits],
  ].filter(Boolean);
}

function table(curves, recommended) {
  const cell = (risk) => h("td", { class: risk > curves.threshold_bits ? "bad" : "good" }, bits(risk));
  const line = ([kind, label, ...risks]) =>
    h("tr", {}, h("th", { scope: "row" }, label, " ", kind === recommended && h("span", { class: "count" }, "Recommended")), risks.map(cell));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, h("td", {}), h("th", { scope: "col" }, "Risk to visitors"), h("th", { scope: "col" }, "If they filter out decoys"))),
    h("tbody", {}, waysOf(curves).map(line)),
  );
}

export function comparisonCard(context) {
  let site, askedFor;
  const review = action(() => hide(context, site, { to_threshold: true }));
  const body = region((curves, failure) => {
    if (failure) return notice(failure);
    if (!curves) return quiet("The comparison appears once Tagveil has seen enough of your public tags.");
    const tone = curves.recommended === "hiding" ? "primary" : null;
    return [
      table(curves, curves.recommended),
      h("p", {}, curves.advice),
      curves.cure?.hidden > 0 && h("button", { id: "cure", type: "button", class: tone, onclick: review }, `Review the ${count(curves.cure.hidden, "bookmark")}…`),
    ];
  });
  const load = latestOnly(
    (values) => askHiding(context.name, "/curves", values).then((curves) => [curves], (error) => [null, error.message]),
    (answer) => body.show(...answer),
  );
  let timer;
  return {
    element: card("Hiding, decoys or both", body),
    // `values` are the settings as edited. The slider sends many a second, so only the last is asked about.
    update(latest, values, threshold) {
      site = latest;
      const wanted = JSON.stringify([values, site.revision, threshold]);
      if (wanted === askedFor) return;
      clearTimeout(timer);
      timer = setTimeout(() => load(values), askedFor ? 250 : 0);
      askedFor = wanted;
    },
  };
}
