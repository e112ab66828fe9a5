// An answer names tables and columns as the model does. These find them under the names that a file gave them.

const squashed = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const isNamed = (table, known) => [known, `${known}s`].map(squashed).includes(squashed(table));

export const headerOf = (row, column) => Object.keys(row).find((header) => squashed(header) === squashed(column));

/** The rows that stand for one of the model's tables. A lone table of any name is known by its columns. */
export function rowsOf(tables, model, known) {
  const entries = Object.entries(tables);
  const named = entries.find(([name]) => isNamed(name, known));
  if (named || entries.length > 1) return named?.[1] ?? [];
  const [[name, rows]] = entries;
  const fit = (other) =>
    isNamed(name, other) ? Infinity : model.tables[other].filter((column) => headerOf(rows[0] ?? {}, column)).length;
  return Object.keys(model.tables).every((other) => fit(other) <= fit(known)) ? rows : [];
}

/** `{table, row, header}` for the cell that an entity quotes, or null. */
export function cellOf(tables, entity) {
  const holders = Object.entries(tables).flatMap(([table, rows]) => {
    const row = rows[entity.row] ?? {};
    const named = headerOf(row, entity.column);
    const holding = Object.keys(row).find((header) => row[header] === entity.text);
    // A yes/no cell is quoted in other words.
    const header = row[named] === entity.text ? named : (holding ?? named);
    const likelihood = 2 * isNamed(table, entity.table) + Boolean(holding);
    return header ? [{ table, row, header, likelihood }] : [];
  });
  return holders.sort((a, b) => b.likelihood - a.likelihood)[0] ?? null;
}
