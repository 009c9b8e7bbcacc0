export const MODES = {
  off: ["Off", "Tagveil does not read this site."],
  watch: ["Watch", "Measures and warns. Posts no decoys."],
  suggest: ["Suggest", "Proposes decoys. Posts those you accept."],
  forge: ["Forge", "Posts decoys by itself, a few at a time."],
};

// How Tagveil is typed here. It is remembered, since the screens that need it most have no status.
export const command = (rest) => `${localStorage.getItem("command") ?? "tagveil"} ${rest}`;

export const makesDecoys = (mode) => mode === "suggest" || mode === "forge";

export const bits = (value) => `${value.toFixed(2)} bits`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const figure = (number) => number.toLocaleString("en");
export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const isOrAre = (number) => (number === 1 ? "is" : "are");
export const splitAtCommas = (text) =>
  text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);
export const list = (words) => new Intl.ListFormat("en-GB").format(words);

export const day = (at) => new Date(at * 1000).toLocaleDateString("en-GB", { dateStyle: "medium" });

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export function when(at) {
  const seconds = at - Date.now() / 1000;
  const [unit, length] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  if (!unit) return seconds > 1 ? "in a moment" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / length), unit);
}
