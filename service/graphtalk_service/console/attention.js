// The three stages of sequential attention, laid over what each one reads.

import { chip, fill, html, shortened } from "./dom.js";
import { drawGraph } from "./graph.js";
import { drawParse } from "./parse.js";
import { inWords } from "./tokens.js";

export function attention({ explanation: { parse, history, graph, attention: steps, commands }, fallback, lookups }) {
  // `desk` makes one decision. What another model wrote on a turn that fell back was thrown away.
  const hasSteps = !commands && !fallback && steps.length > 0;
  const ids = graph.nodes.map((node) => node.id);
  const gap = commands ? " · " : " ";
  const stages = [
    stage("Query", "with its dependency parse", parse.words, drawParse(parse), (step) => step.query),
    stage("History", "what it remembered", history, drawWords(history, gap), (step) => step.history),
    stage(
      "KB graph",
      "",
      graph.nodes.map((node) => node.label),
      drawGraph(graph),
      (step) => ids.map((id) => step.kb[id]),
    ),
  ];
  const choice = (label, chosen, checked) =>
    chip(label, { type: "radio", name: "token", checked, onchange: () => stages.forEach((s) => s.shade(chosen)) });
  const tokens = html(
    "div",
    { class: "chips tokens", role: "radiogroup", "aria-label": "Attention while writing" },
    choice("Whole turn", steps, true),
    steps.map((step) => choice(inWords(step.token, lookups.length > 0), [step], false)),
  );
  for (const { shade } of stages) shade(steps);
  const hint = html("p", { class: "muted" }, "Choose a step of the answer, to see where the model looked for it.");
  const list = html(
    "ol",
    { class: "stages" },
    stages.map(({ element }) => element),
  );
  return html("section", {}, html("h3", {}, "Where the model looked"), hasSteps && [hint, tokens], list);
}

/** `drawing.marks` has an element for each label, and `weightsOf` a step's weight for each. */
function stage(title, remark, labels, drawing, weightsOf) {
  const peak = html("span", { class: "peak" });
  const heading = html("h4", {}, html("span", {}, title, " ", html("span", { class: "muted" }, remark)), peak);
  const figure = html("div", { class: "figure", tabindex: 0, role: "group", "aria-label": title }, drawing.element);
  const shade = (steps) => {
    // A pass may read no words, and does not count towards their mean.
    const all = steps.map(weightsOf).filter((weights) => weights.some(Boolean));
    const weights = labels.map((_, at) => all.reduce((sum, each) => sum + (each[at] ?? 0), 0) / (all.length || 1));
    const most = Math.max(0, ...weights);
    drawing.marks.forEach((mark, at) => {
      mark.style.setProperty("--heat", most ? (weights[at] / most).toFixed(3) : 0);
      const text = `${labels[at]}: ${weights[at].toFixed(3)}`;
      if (mark instanceof SVGElement) fill(mark.querySelector("title"), text);
      else mark.title = text;
    });
    if (most) fill(peak, `most on “${shortened(labels[weights.indexOf(most)], 20)}”, ${most.toFixed(2)}`);
    else fill(peak, labels.length > 0 && steps.length === 1 && "not read for this step");
  };
  const body = labels.length ? figure : html("p", { class: "muted" }, "Nothing yet.");
  return { element: html("li", {}, heading, body), shade };
}

function drawWords(words, gap) {
  const marks = words.map((word) => html("span", { class: "heat" }, word));
  return {
    element: html(
      "p",
      { class: "words" },
      marks.map((mark, at) => [at > 0 && gap, mark]),
    ),
    marks,
  };
}
