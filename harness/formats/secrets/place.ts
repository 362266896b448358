/** Where a secret stands in a text, known by what surrounds it. */
export interface SecretPlace {
  start: number;
  secret: string;
  /**
   * A `password` is masked wherever else it turns up. A `value` may be an everyday word, so it is masked elsewhere only
   * if it is long and was not seen in the open. A `command` is masked where it stands.
   */
  kind: "password" | "value" | "command";
  user?: string;
  /** What a program gets once a shell has read the secret, if that may differ. */
  meaning?: string;
  /** It is a TOML number, and its stand-in must be one too. */
  isNumber?: boolean;
}

export const mask = "***";

/** The place of each match's group `secret`. The pattern needs the flags `d` and `g`. */
export function placesMatching(pattern: RegExp, kind: SecretPlace["kind"], text: string, offset = 0): SecretPlace[] {
  return [...text.matchAll(pattern)].flatMap(({ groups: { secret, user } = {}, indices }) =>
    secret ? { start: offset + indices!.groups!.secret![0], secret, kind, user } : [],
  );
}

/** In the text's order. Of two that overlap, the one that starts first stays, or else the one that is listed first. */
export function disjoint(places: SecretPlace[]): SecretPlace[] {
  let end = 0;
  return places
    .sort((one, other) => one.start - other.start)
    .filter(({ start, secret }) => {
      if (start < end || secret === "") return false;
      end = start + secret.length;
      return true;
    });
}

export function replacePlaces(
  text: string,
  places: readonly SecretPlace[],
  replace: (place: SecretPlace) => string = () => mask,
): string {
  let [result, at] = ["", 0];
  for (const place of places) {
    result += text.slice(at, place.start) + replace(place);
    at = place.start + place.secret.length;
  }
  return result + text.slice(at);
}
