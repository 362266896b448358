// Tells by its words whether a variable, a setting or a flag holds a secret.
import type { SecretPlace } from "./place.js";

const mayBeSecret = /pass|pw|pat|secret|token|key|cred|auth/i;
const wordBreak = /[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/;

/** These are often written without a break, as in PGPASSWORD. */
const plainEnding = /(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret|auth)key)$/;
const shortForm = /^(?:pw|pwd|pat|pswd|(?:ssh|db|pg|user|admin|root|proxy|store|key)?pass)$/;
const loginWord = /^(?:auth|creds?|credentials?)$/;
/** A name with one of these words tells something about a secret, as TOKEN_FILE does. */
const aboutSecret =
  /^(?:files?|path|dir|url|uri|endpoint|server|host|port|realm|service|issuer|name|user|username|id|type|method|mode|ttl|timeout|expiry|days|length|len|count|stdin|helper|cmd|command|prompt|enabled?|required|public|pub)$/;
const isSwitch = /^(?:true|false|yes|no|on|off|none|null|\d{1,3})$/i;

/** What a value is under this name. It is only a `value` where the name leaves a doubt. */
export function kindUnder(name: string, value: string): SecretPlace["kind"] | undefined {
  if (!mayBeSecret.test(name)) return undefined;
  const words = name.split(wordBreak).flatMap((word) => word.toLowerCase() || []);
  const last = words.at(-1) ?? "";
  if (plainEnding.test(last === "key" ? words.slice(-2).join("") : last)) return "password";
  if (isSwitch.test(value)) return undefined;
  const isPlace = /^(?:~|\.{0,2})\/|^\w{1,16}:\/\//.test(value);
  // Scripts keep their folder in PWD, and a pattern in pat.
  if (name === "PWD" || name === "pat") return undefined;
  if (shortForm.test(last)) return words.length === 1 && isPlace ? undefined : "password";
  if (isPlace || value.startsWith("$") || words.some((word) => aboutSecret.test(word))) return undefined;
  if (loginWord.test(last)) return "value";
  // Only a variable's name is searched throughout, since a setting such as PasswordAuthentication holds no secret.
  if (words.length === 1 || /[a-z]/.test(name)) return undefined;
  return last === "key" || words.some((word) => plainEnding.test(word) || shortForm.test(word)) ? "value" : undefined;
}

/** Whether some value would be a secret under this name. */
export function isSecretName(name: string): boolean {
  return kindUnder(name, "") !== undefined;
}
