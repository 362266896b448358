export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

// Strings become text nodes: nothing in the page is ever parsed as markup.
function fill<E extends Element>(element: E, attributes: Attributes, children: (Child | Child[])[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: (Child | Child[])[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, text: string, onClick: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

/** A part that is drawn when it is first opened. */
export function fold(summary: Child[], open: boolean, draw: () => Child[]): HTMLDetailsElement {
  const element = html("details", { open }, html("summary", {}, summary));
  const drawBody = (): void => element.append(html("div", {}, draw()));
  if (open) drawBody();
  else element.addEventListener("toggle", drawBody, { once: true });
  return element;
}

export function section(title: string, ...children: (Child | Child[])[]): HTMLElement {
  return html("section", {}, html("h3", {}, title), ...children);
}

export function table(headings: string[], rows: (Child | Child[])[][]): HTMLElement {
  const head = html(
    "tr",
    {},
    headings.map((heading) => html("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return html(
    "div",
    { class: "scrolls" },
    html("table", { class: "facts" }, html("thead", {}, head), html("tbody", {}, body)),
  );
}
