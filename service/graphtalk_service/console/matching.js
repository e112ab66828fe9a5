// An answer names tables and columns as the model does. These find them under the names that a file gave them.

const squashed = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const isNamed = (table, known) => [known, `${known}s`].map(squashed).includes(squashed(table));

const headerOf = (row, column) => Object.keys(row).find((header) => squashed(header) === squashed(column));

/** A schema names a table as graphtalk.toml does, which may not be as the file does. */
export function describedIn(schema, name, rows) {
  const fits = (table) =>
    table.rows === rows.length &&
    Object.keys(rows[0] ?? {}).every((header) => table.columns.some((column) => column.header === header));
  return schema.tables.find((table) => table.name === name) ?? schema.tables.find(fits);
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
