import type { Login } from "../../services/protocol.js";
import { maskPassword, maskPasswordsIn } from "../../formats/secrets/mask.js";
import { basicLogin, meaningOf, replaceSecrets, secretPlaces } from "../../formats/secrets/places.js";
import type { Secrets } from "./secrets.js";

const escape = /(%{1,2})([\da-f]{2})/gi;

/** `maskPassword` keeps whole escapes, so a password that is escaped throughout would stay readable. */
function shapeOf(spelling: string): string {
  const shape = maskPassword(spelling).replace(escape, (whole, percent: string, code: string) =>
    /[a-z\d]/i.test(String.fromCharCode(parseInt(code, 16))) ? `${percent}78` : whole,
  );
  if (/[a-z\d]/i.test(meaningOf(spelling))) return shape;
  // With nothing but reserved characters, only which of them occur is kept.
  return `x${[...new Set(shape.match(/%{1,2}[\da-f]{2}|[^]/gi))].sort().join("")}`;
}

/** Passwords of the same shape as the customer's, which work or fail as those do. Different ones stay different. */
export class StandIns {
  /** By a shape's meaning, the meanings of the passwords that have it. */
  private readonly owners = new Map<string, string[]>();

  /** `texts` are the lines of the set-up that is being printed. */
  constructor(
    private readonly secrets: Secrets,
    private readonly texts: readonly string[],
  ) {}

  /** The lab must want what the files' spelling of the right password has become. */
  login({ user, password }: Login): Login {
    const written = this.texts.flatMap(secretPlaces).map(({ secret }) => secret);
    const encoded = written.find((spelling) => spelling !== password && meaningOf(spelling) === password);
    return { user, password: encoded === undefined ? this.password(password) : meaningOf(this.password(encoded)) };
  }

  line(text: string): string {
    if (/^\s*[#;]/.test(text)) return this.secrets.redact(text);
    const placed = replaceSecrets(text, ({ secret, base64 }) => {
      const login = base64 ? basicLogin(secret) : undefined;
      if (!login) return this.password(secret);
      return Buffer.from(`${login.user}:${this.password(login.password)}`).toString("base64");
    });
    const masked = secretPlaces(text).length > 0 ? placed : maskPasswordsIn(text);
    // A known password may also stand as a word of its own, in a variable of any name or in a comment.
    return masked.replace(/(?<=^|[\s"'=])[^\s"'=]{4,}/g, (word) =>
      this.secrets.spellings.has(word) && text.includes(word) ? this.password(word) : word,
    );
  }

  private password(spelling: string): string {
    const shape = shapeOf(spelling);
    const owners = this.owners.get(meaningOf(shape)) ?? [];
    this.owners.set(meaningOf(shape), owners);
    if (!owners.includes(meaningOf(spelling))) owners.push(meaningOf(spelling));
    const rank = owners.indexOf(meaningOf(spelling));
    return rank === 0 ? shape : `other${rank}${shape}`;
  }
}
