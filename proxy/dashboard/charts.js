import { fill, h, svg } from "./dom.js";

const HEIGHT = 240;
const MARGIN = { left: 40, right: 12, top: 22, bottom: 38 };

export const legend = (entries) =>
  h("ul", { class: "legend" }, entries.map(([kind, label]) => h("li", {}, h("i", { class: kind }), label)));

function riskTicks(highest) {
  const step = [0.1, 0.2, 0.25, 0.5, 1, 2].find((each) => highest / each <= 5) ?? Math.ceil(highest / 5);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, place) => +(place * step).toFixed(2));
}

function draw(width, { lines, span: [from, to], ticks, axis, threshold, marker, description }) {
  const levels = riskTicks(1.05 * Math.max(0.1, threshold, ...lines.flatMap((line) => line.points.map(([, bits]) => bits))));
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (value) => left + ((value - from) / (to - from)) * (right - left);
  const y = (bits) => bottom - (bits / levels.at(-1)) * (bottom - MARGIN.top);
  const across = (bits, kind) => svg("line", { class: kind, x1: left, x2: right, y1: y(bits), y2: y(bits) });
  const anchor = (value) => (value === from ? "start" : value === to ? "end" : "middle");
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
    svg("text", { x: 0, y: 10 }, "Risk in bits"),
    svg("rect", { class: "safe", x: left, width: right - left, y: y(threshold), height: bottom - y(threshold) }),
    levels.map((bits) => [across(bits, "grid"), svg("text", { x: left - 7, y: y(bits) + 4, "text-anchor": "end" }, bits)]),
    ticks.map(([value, label]) => svg("text", { x: x(value), y: bottom + 18, "text-anchor": anchor(value) }, label)),
    axis && svg("text", { x: (left + right) / 2, y: HEIGHT - 3, "text-anchor": "middle" }, axis),
    across(threshold, "threshold"),
    lines.map(({ kind, points }) =>
      svg("polyline", { class: kind, points: points.map(([value, bits]) => `${x(value)},${y(bits)}`).join(" ") }),
    ),
    marker && [
      svg("line", { class: "marker", x1: x(marker.at), x2: x(marker.at), y1: MARGIN.top, y2: bottom }),
      svg("circle", { class: marker.kind, cx: x(marker.at), cy: y(marker.bits), r: 6 }),
    ],
  );
}

// Drawn at its true width, so that the lettering stays readable on a phone.
export function riskChart() {
  const element = h("div", { class: "chart" });
  let chart;
  const redraw = () => chart && element.clientWidth && fill(element, draw(element.clientWidth, chart));
  new ResizeObserver(redraw).observe(element);
  element.show = (next) => {
    chart = next;
    redraw();
  };
  return element;
}
