// Draws the KB graph from left to right: each table, then what is wanted of it and its rows, then their cells.

import { shortened, svg, textWidth } from "./dom.js";

const SIZE = 12;
const LABEL_SIZE = 10;
const LINE = 22;
const BEND = 26;

export function drawGraph({ nodes, edges }) {
  const places = new Map(nodes.map((node) => [node.id, measured(node)]));
  for (const { source, target, label } of edges) {
    const relation = label === "column" ? "" : shortened(label, 22);
    Object.assign(places.get(target), { parent: places.get(source), relation });
    places.get(source).children.push(places.get(target));
  }
  const all = [...places.values()];
  const roots = all.filter((place) => !place.parent);
  const height = roots.reduce((top, root) => stack(root, top) + LINE / 2, 0);
  align(roots, 1);
  const width = Math.max(0, ...all.map((place) => place.x + place.width)) + 1;
  const marks = all.map(drawNode);
  const links = all.filter((place) => place.parent).map(drawEdge);
  const told = all.map((place) => `${place.relation || (place.parent ? "column" : "table")} ${place.text}`).join("; ");
  return {
    element: svg("svg", { class: "graph", width, height, role: "img", "aria-label": told }, links, marks),
    marks,
  };
}

function measured(node) {
  const text = shortened(node.label, 24);
  return { text, width: textWidth(text, SIZE) + 16, relation: "", parent: null, children: [] };
}

/** Gives each leaf a line of its own, and puts a parent level with the middle of its children. Returns the bottom. */
function stack(place, top) {
  if (!place.children.length) {
    place.y = top + LINE / 2;
    return top + LINE;
  }
  const bottom = place.children.reduce((next, child) => stack(child, next), top);
  place.y = (place.children[0].y + place.children.at(-1).y) / 2;
  return bottom + LINE / 3;
}

/** Puts a generation in one column, with room before it for the edges' labels. A leaf takes no room from the next. */
function align(generation, left) {
  if (!generation.length) return;
  const x =
    left + Math.max(...generation.map((place) => (place.parent ? textWidth(place.relation, LABEL_SIZE) + 8 : 0)));
  for (const place of generation) place.x = x;
  const parents = generation.filter((place) => place.children.length);
  align(
    parents.flatMap((place) => place.children),
    x + Math.max(0, ...parents.map((place) => place.width)) + BEND,
  );
}

function drawNode({ x, y, width, text, children }) {
  return svg(
    "g",
    { class: children.length ? "heat hub" : "heat", transform: `translate(${x} ${y})` },
    svg("title", {}),
    svg("rect", { y: -9.5, width, height: 19, rx: 9.5 }),
    svg("text", { x: width / 2, y: 4, "font-size": SIZE }, text),
  );
}

function drawEdge({ x, y, relation, parent }) {
  const start = parent.x + parent.width;
  const end = x - textWidth(relation, LABEL_SIZE) - 8;
  const bend = BEND / 2;
  return [
    svg("path", {
      class: "edge",
      d: `M${start} ${parent.y}c${bend} 0 ${bend / 2} ${y - parent.y} ${BEND} ${y - parent.y}H${end}`,
    }),
    svg("text", { class: "label relation", x: x - 4, y: y + 3.5, "font-size": LABEL_SIZE }, relation),
  ];
}
