const leastContext = 30;

/** The part of a line that changes, with enough around it to be found only once. Undefined if that exceeds `longest`. */
export function replacementIn(before: string, after: string, longest: number): string | undefined {
  if (before === after) return undefined;
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  for (let context = leastContext; ; context *= 2) {
    const around = (text: string): string => text.slice(Math.max(0, start - context), text.length - end + context);
    const [from, to] = [around(before), around(after)];
    if (Math.max(from.length, to.length) > longest) return undefined;
    if (before.indexOf(from) === before.lastIndexOf(from))
      return `replace the first of these texts with the second:\n    ${from}\n    ${to}`;
  }
}
