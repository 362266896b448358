import { requireKnownOptions } from "../support/errors.js";
import type { Redactor } from "../formats/secrets/redactor.js";
import type { Login } from "../../proxy/logins.js";

/** Every login that a scenario gives passes here, so that its fields are right and its password is never shown. */
export function admitLogin(login: Login, redactor: Redactor): void {
  requireKnownOptions("A login", login, ["user", "password"]);
  redactor.add(login.password, login.user);
}
