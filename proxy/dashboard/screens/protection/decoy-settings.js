// The rate and the strategy, with what each would do.

import { callSite } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { state } from "../../lib/state.js";
import { bits, percent } from "../../lib/words.js";
import { Card, Notice } from "../../parts/basics.js";
import { Legend, RiskChart } from "../../parts/chart.js";
import { Chips, Choice, Choices, Field, Input, Select } from "../../parts/fields.js";

const STRATEGIES = {
  optimised: ["Optimised", "Fills the categories you lack. Never raises the risk."],
  tmn: ["Like the news", "Follows the mix of categories in the news."],
  uniform: ["Uniform", "Every category equally."],
};
const TOO_FEW_TAGS = "The preview appears once Tagveil has seen enough of your tags.";

export function savedDecoySettings({ rate, max_rate, strategy, daily_cap, exclude, population_name }) {
  return { rate, max_rate, strategy, daily_cap, exclude: exclude.toSorted(), population: population_name };
}

// Here `place` is the rate in per cent, which is its place in each curve.
const lossAt = (strategy, place) => percent(state.choices.recommendation_loss[strategy][place]);
const costAt = (strategy, place) =>
  `Recommendations based on your tags may get about ${lossAt(strategy, place)} worse.`;

function Amount({ auto, site, edit }) {
  const fixed = site.rate === "auto" ? 0.1 : site.rate;
  return html`
    <${Choices} title="How many">
      <${Choice}
        name="amount"
        label="Just enough"
        hint="The fewest decoys that keep your risk within the threshold."
        checked=${auto}
        onChange=${() => edit({ rate: "auto" })}
      />
      <${Choice}
        name="amount"
        label="A fixed rate"
        hint="A steady share of your tags, whatever your risk."
        checked=${!auto}
        onChange=${() => edit({ rate: fixed, max_rate: site.max_rate })}
      />
    <//>
  `;
}

function Rate({ auto, strategy, place, risks, edit }) {
  const effect = risks && `At best, takes your risk from ${risks[0].toFixed(2)} to ${bits(risks[place])}.`;
  return html`
    <div class="slider rate">
      <label for="rate">
        <b>${auto ? "At most" : "Decoy rate:"} ${place}%</b> of all tags, or
        ${Math.round((100 * place) / (100 - place))} decoy tags for every 100 of yours
        <small>${!auto && effect} ${costAt(strategy, place)}</small>
      </label>
      <input
        id="rate"
        type="range"
        min="0"
        max="99"
        value=${place}
        onInput=${(event) => edit({ [auto ? "max_rate" : "rate"]: event.target.value / 100 })}
      />
    </div>
  `;
}

function cureText(risks, strategy, threshold) {
  const cure = risks.findIndex((risk) => risk <= threshold);
  if (cure === 0) return "You are within your threshold with no decoys at all.";
  if (cure < 0) return "No rate reaches your threshold with these choices.";
  return `Reaching your threshold takes a rate of at least ${cure}%, and real decoys need somewhat more. “Just enough” finds the exact amount.`;
}

function Curves({ curves, strategy, place, threshold }) {
  const risks = curves.risk_bits[strategy];
  const line = (each) => ({
    kind: `${each} ${each === strategy ? "chosen" : "other"}`,
    points: curves.rates.map((rate, index) => [rate, curves.risk_bits[each][index]]),
  });
  const chart = {
    lines: Object.keys(STRATEGIES).toReversed().map(line),
    span: [0, 1],
    axis: "Decoy rate",
    ticks: [0, 0.25, 0.5, 0.75, 1].map((rate) => [rate, percent(rate)]),
    threshold,
    marker: { at: curves.rates[place], bits: risks[place], kind: strategy },
    description: `Risk against the decoy rate: ${bits(risks[0])} with none, and ${bits(risks[place])} at ${place}%`,
  };
  const keys = Object.entries(STRATEGIES).map(([kind, [label]]) => [kind, label]);
  return html`
    <${Legend} entries=${[...keys, ["safe", "Within your threshold"]]} />
    <${RiskChart} ...${chart} />
    <${Notice} text=${cureText(risks, strategy, threshold)} tone="mild" />
  `;
}

function Outcome({ strategy, risks, place }) {
  const raises = risks && risks[place] > risks[0] + 1e-9;
  const risk =
    risks &&
    html`
      <span class=${raises ? "bad" : null}
        ><b>${bits(risks[place])}</b> of risk${raises && ": higher than with no decoys"}</span
      >
    `;
  return html`<div class="region">
    ${risk} <span>Recommendations about <b>${lossAt(strategy, place)}</b> worse</span>
  </div>`;
}

export function DecoySettings({ site, draft, edit, threshold }) {
  const { audience, exclude, population, strategy } = draft;
  const values = { audience, exclude, population, mode: "watch" };
  const ask = () => callSite(site, "POST", "/curves", values);
  const { data: curves, error } = useLoad(ask, [values, site.profile, site.population, site.collecting]);
  const auto = draft.rate === "auto";
  const place = Math.min(99, Math.round((auto ? draft.max_rate : draft.rate) * 100));
  const twice = (each) => [each, each];
  const strategyChoice = ([each, [label, hint]]) => html`
    <${Choice}
      name="strategy"
      value=${each}
      label=${label}
      hint=${hint}
      checked=${each === strategy}
      onChange=${() => edit({ strategy: each })}
    >
      <${Outcome} strategy=${each} risks=${curves?.risk_bits[each]} place=${place} />
    <//>
  `;
  return html`
    <${Card} title="Decoys">
      <p class="quiet">
        A decoy is a real, harmless page that Tagveil bookmarks in your account, with tags that make your mix of
        interests more like the crowd's.
      </p>
      <${Amount} auto=${auto} site=${site} edit=${edit} />
      <${Rate} auto=${auto} strategy=${strategy} place=${place} risks=${curves?.risk_bits[strategy]} edit=${edit} />
      <${Notice} text=${error} />
      <${Notice} text=${curves === null && TOO_FEW_TAGS} tone="mild" />
      ${curves && html`<${Curves} curves=${curves} strategy=${strategy} place=${place} threshold=${threshold} />`}
      <${Choices} title="How to choose their categories">${Object.entries(STRATEGIES).map(strategyChoice)}<//>
      <p class="quiet">
        The risk shown is the best that this rate can reach; you see the real figure before you agree. The cost to
        recommendations is an average over users of the Delicious bookmarking site, and matters only where a site
        recommends pages from your tags.
      </p>
      <${Chips}
        title="Never post decoys about"
        options=${state.choices.categories.map(twice)}
        chosen=${exclude}
        onChange=${(chosen) => edit({ exclude: chosen })}
      />
      <div class="inline">
        <${Input}
          type="number"
          label="Most decoys in a day"
          min="0"
          value=${draft.daily_cap}
          onInput=${({ target }) => edit({ daily_cap: target.value && Number(target.value) })}
          required
        />
        <${Field} label="The crowd to compare with">
          <${Select}
            options=${state.choices.populations.map(twice)}
            value=${population}
            onChange=${(event) => edit({ population: event.target.value })}
          />
        <//>
      </div>
    <//>
  `;
}
