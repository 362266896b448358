import { requireKnownOptions } from "../errors.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { Login } from "../services/protocol.js";

/** Every login that a scenario gives passes here, so that its fields are right and its password is never shown. */
export function admitLogin(login: Login, redactor: Redactor): void {
  requireKnownOptions("A login", login, ["user", "password"]);
  redactor.add(login.password);
}

/** Percent-encoded, and in the place of any login that the URL has. */
export function urlWithLogin(url: string, { user, password }: Login): string {
  const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}@`;
  return url.replace(/^(\w+:\/\/)?([^/]*@)?/, (_, scheme = "") => `${scheme}${login}`);
}
