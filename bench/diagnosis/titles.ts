interface Titled {
  set: string;
  name: string;
}

export const titleOf = ({ set, name }: Titled): string => `${set}: ${name}`;

/** The rows that have any of these words in their title. No words choose every row. */
export function chosenBy<Row extends Titled>(filter: readonly string[], rows: readonly Row[]): Row[] {
  return rows.filter((row) => filter.length === 0 || filter.some((words) => titleOf(row).includes(words)));
}
