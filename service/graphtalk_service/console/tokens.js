// What a format 1 model writes, in words. graphtalk/seq2seq/symbols.py defines the tokens.

const PHRASES = {
  find: "turn to the % table",
  is: "note the %",
  like: "prefer that %",
  min: "note the least %",
  max: "note the greatest %",
  any: "take any %",
  yes: "want %",
  no: "want no %",
  ask: "note a question on %",
  another: "look for another",
  suggest: "make a suggestion",
  reserve: "begin a booking",
  also: "expect a second request",
  book: "book",
  cell: "the row’s %",
  detail: "the booking’s %",
  want: "the % asked for",
  from: "the least % asked for",
  upto: "the greatest % asked for",
  count: "the number of matches",
  reference: "the reference",
  none: "no match",
  nomore: "no more matches",
  unlisted: "not in the table",
  more: "go on",
  fallback: "give up",
};

export function inWords(token, hasSearched) {
  const [, kind, name = ""] = /^<([a-z]+)(?::(.+))?>$/.exec(token) ?? [];
  if (!kind) return `“${token}”`;
  if (kind === "run") return hasSearched ? "search" : "keep that";
  return (PHRASES[kind] ?? `${kind} %`).replace("%", () => name).trim();
}
