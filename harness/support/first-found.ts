/** The first result that is not undefined. The later items are not tried. */
export function firstFound<Item, Found>(
  items: readonly Item[],
  find: (item: Item) => Found | undefined,
): Found | undefined {
  return items.reduce<Found | undefined>((found, item) => found ?? find(item), undefined);
}
