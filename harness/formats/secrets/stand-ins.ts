import type { Login } from "../../../proxy/logins.js";
import { maskPassword } from "./mask.js";
import { replacePlaces, type SecretPlace } from "./place.js";
import { placesInKeptLines, secretPlaces } from "./places.js";
import { decodeBasicLogin, meaningOf } from "./spellings.js";
import { isTokenAsUser } from "./url-places.js";

const escape = /(%{1,2})([\da-f]{2})/gi;

/** `maskPassword` keeps whole escapes, so a password that is escaped throughout would stay readable. */
function shapeOf(spelling: string): string {
  const shape = maskPassword(spelling).replace(escape, (whole, percent: string, code: string) =>
    /[a-z\d]/i.test(String.fromCharCode(parseInt(code, 16))) ? `${percent}78` : whole,
  );
  if (/[a-z\d]/i.test(meaningOf(spelling))) return shape;
  // With nothing but reserved characters, only which of them occur is kept.
  return `x${[...new Set(shape.match(/%{1,2}[\da-f]{2}|\\?[^]/gi))].sort().join("")}`;
}

/** Passwords of the same shape as the customer's, which work or fail as those do. Different ones stay different. */
export class StandIns {
  /** By a shape's meaning, the rank of each password's meaning among those that have it. */
  private readonly owners = new Map<string, Map<string, number>>();

  private readonly written: string[];

  /** `texts` are those of the set-up that is being printed. */
  constructor(texts: readonly string[]) {
    this.written = texts.flatMap(secretPlaces).map(({ secret }) => secret);
  }

  /** The lab must want what the files' spelling of the right login has become. */
  login({ user, password }: Login): Login {
    const standIn = (meant: string): string => {
      const encoded = this.written.find((spelling) => spelling !== meant && meaningOf(spelling) === meant);
      return encoded === undefined ? this.password(meant) : meaningOf(this.password(encoded));
    };
    return {
      user: isTokenAsUser(`${user}:${password}`) ? standIn(user) : user,
      password: password && standIn(password),
    };
  }

  /** In a config the user's name is masked too, so the registry must want that. */
  registryLogin(login: Login): Login {
    return { ...this.login(login), user: maskPassword(login.user) };
  }

  /** The text of a file that enters the lab. Its only command is the lab's own. */
  text(text: string): string {
    const places = placesInKeptLines(text).filter(({ kind }) => kind !== "command");
    return replacePlaces(text, places, (place) => this.standInFor(place));
  }

  private standInFor({ secret, kind, isNumber, user }: SecretPlace): string {
    if (isNumber) return secret.startsWith("0x") ? "0x1" : secret.replace(/(?!^0[ob])\d/g, "1");
    const login = user === undefined ? decodeBasicLogin(secret) : undefined;
    if (!login) return kind === "password" ? this.password(secret) : shapeOf(secret);
    return Buffer.from(`${maskPassword(login.user)}:${this.password(login.password)}`).toString("base64");
  }

  private password(spelling: string): string {
    const shape = shapeOf(spelling);
    const owners = this.owners.get(meaningOf(shape)) ?? new Map<string, number>();
    this.owners.set(meaningOf(shape), owners);
    const rank = owners.get(meaningOf(spelling)) ?? owners.size;
    owners.set(meaningOf(spelling), rank);
    return rank === 0 ? shape : shape.replace(/^["']?/, `$&other${rank}`);
  }
}
