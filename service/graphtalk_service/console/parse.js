// Draws a dependency parse: the words in a line, and an arc from each head to its dependent.

import { shortened, svg, textWidth } from "./dom.js";

const WORD_SIZE = 13;
const LABEL_SIZE = 10;
const RISE = 13;
const GAP = 4;

export function drawParse({ words, heads, labels }) {
  const shown = words.map((word) => shortened(word, 30));
  const names = labels.map((label) => label.toLowerCase());
  const widths = shown.map((word, at) =>
    Math.max(textWidth(word, WORD_SIZE) + 12, textWidth(names[at], LABEL_SIZE) + 2),
  );
  let width = 0;
  const centres = widths.map((own) => (width += own + GAP) - GAP - own / 2);
  const arcs = stacked(heads);
  const top = Math.max(0, ...arcs.map((arc) => arc.level)) * RISE + 8;
  const marks = shown.map((word, at) =>
    svg(
      "g",
      { class: "heat", transform: `translate(${centres[at]} ${top})` },
      svg("title", {}),
      svg("rect", { x: -widths[at] / 2, width: widths[at], height: 23, rx: 5 }),
      svg("text", { y: 16, "font-size": WORD_SIZE }, word),
      svg("text", { class: "label", y: 36, "font-size": LABEL_SIZE }, names[at]),
    ),
  );
  const paths = arcs.map(({ head, word, level }) => {
    const [from, to] = [centres[head] + 6 * Math.sign(word - head), centres[word]];
    const [foot, peak, turn] = [top - 2, top - 4 - level * RISE, 8 * Math.sign(to - from)];
    const line = `M${from} ${foot}V${peak + 8}q0 -8 ${turn} -8H${to - turn}q${turn} 0 ${turn} 8V${foot}`;
    return svg("path", { class: "edge", d: `${line}m-3 -4l3 4l3 -4` });
  });
  const told = shown.map((word, at) => `${word}: ${names[at]}${heads[at] === at ? "" : ` of ${shown[heads[at]]}`}`);
  const size = { width, height: top + 41 };
  return {
    element: svg("svg", { class: "parse", ...size, role: "img", "aria-label": told.join("; ") }, paths, marks),
    marks,
  };
}

/** The arcs, each one level above the highest that it spans. */
function stacked(heads) {
  const arcs = heads
    .map((head, word) => ({ head, word, left: Math.min(head, word), right: Math.max(head, word), level: 0 }))
    .filter((arc) => arc.head !== arc.word)
    .sort((a, b) => a.right - a.left - (b.right - b.left));
  for (const arc of arcs) {
    const overlapping = arcs.filter((other) => other.left < arc.right && arc.left < other.right);
    arc.level = 1 + Math.max(...overlapping.map((other) => other.level));
  }
  return arcs;
}
