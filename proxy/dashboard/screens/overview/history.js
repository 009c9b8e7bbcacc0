import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { bits } from "../../lib/words.js";
import { Card, Notice } from "../../parts/basics.js";
import { Legend, RiskChart } from "../../parts/chart.js";

const LABELS = { actual: "Your real tags", apparent: "What others see", safe: "Within your threshold" };

export function History({ site, threshold }) {
  const { data: points, error } = useLoad(() => callSite(site, "GET", "/risk-history"), [site.revision]);
  if (!points?.length) return html`<${Notice} text=${error} />`;
  const [from, to] = [points[0].at, Math.max(Date.now() / 1000, points.at(-1).at + 1)];
  const style = to - from < 86400 ? { timeStyle: to - from < 300 ? "medium" : "short" } : { dateStyle: "medium" };
  const kinds = points.some((point) => point.actual !== point.apparent) ? ["actual", "apparent"] : ["actual"];
  // A risk holds until the next change, so the line moves in steps.
  const steps = (kind) =>
    points.flatMap((point, place) => [point.at, points[place + 1]?.at ?? to].map((at) => [at, point[kind]]));
  const chart = {
    lines: kinds.map((kind) => ({ kind, points: steps(kind) })),
    span: [from, to],
    ticks: [
      [from, new Date(from * 1000).toLocaleString(undefined, style)],
      [to, "now"],
    ],
    threshold,
    description: `Risk over time, from ${bits(points[0].apparent)} to ${bits(points.at(-1).apparent)}`,
  };
  return html`
    <${Card} title="Risk over time">
      <${Legend} entries=${[...kinds, "safe"].map((kind) => [kind, LABELS[kind]])} />
      <${RiskChart} ...${chart} />
    <//>
  `;
}
