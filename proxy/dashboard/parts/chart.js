import { html, useLayoutEffect, useRef, useState } from "../lib/html.js";

const HEIGHT = 240;
const MARGIN = { left: 40, right: 12, top: 22, bottom: 38 };

// `entries` are [class, label].
export const Legend = ({ entries }) => html`
  <ul class="legend">
    ${entries.map(([kind, label]) => html`<li><i class=${kind}></i>${label}</li>`)}
  </ul>
`;

function riskTicks(highest) {
  const step = [0.1, 0.2, 0.25, 0.5, 1, 2].find((each) => highest / each <= 5) ?? Math.ceil(highest / 5);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, place) => +(place * step).toFixed(2));
}

function Plot({ width, lines, span: [from, to], ticks, axis, threshold, marker, description }) {
  const risks = lines.flatMap((line) => line.points.map(([, bits]) => bits));
  const levels = riskTicks(1.05 * Math.max(0.1, threshold, ...risks));
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (value) => left + ((value - from) / (to - from)) * (right - left);
  const y = (bits) => bottom - (bits / levels.at(-1)) * (bottom - MARGIN.top);
  const across = (bits, kind) => html`<line class=${kind} x1=${left} x2=${right} y1=${y(bits)} y2=${y(bits)} />`;
  const text = (words, atX, atY, anchor) => html`<text x=${atX} y=${atY} text-anchor=${anchor}>${words}</text>`;
  const anchor = (value) => ({ [from]: "start", [to]: "end" })[value] ?? "middle";
  const path = (points) => points.map(([value, bits]) => `${x(value)},${y(bits)}`).join(" ");
  const drawn = [
    text("Risk in bits", 0, 10, "start"),
    html`<rect x=${left} width=${right - left} y=${y(threshold)} height=${bottom - y(threshold)} />`,
    levels.map((bits) => [across(bits, "grid"), text(bits, left - 7, y(bits) + 4, "end")]),
    ticks.map(([value, label]) => text(label, x(value), bottom + 18, anchor(value))),
    axis && text(axis, (left + right) / 2, HEIGHT - 3, "middle"),
    across(threshold, "threshold"),
    lines.map(({ kind, points }) => html`<polyline class=${kind} points=${path(points)} />`),
    marker && [
      html`<line class="marker" x1=${x(marker.at)} x2=${x(marker.at)} y1=${MARGIN.top} y2=${bottom} />`,
      html`<circle class=${marker.kind} cx=${x(marker.at)} cy=${y(marker.bits)} r="6" />`,
    ],
  ];
  return html`<svg viewBox="0 0 ${width} ${HEIGHT}" role="img" aria-label=${description}>${drawn}</svg>`;
}

// Drawn at its true width, so that the lettering stays readable on a phone.
export function RiskChart(chart) {
  const box = useRef();
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return html`<div class="chart" ref=${box}>${width > 0 && html`<${Plot} width=${width} ...${chart} />`}</div>`;
}
