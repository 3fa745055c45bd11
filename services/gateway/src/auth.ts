import { mayActAs, type Bearer, type TokenRole } from "./access.ts";
import { Refusal } from "./problems.ts";
import type { GatewaySettings } from "./settings.ts";
import { OpenLimit, RateLimit } from "./throttle.ts";
import type { Tokens } from "./tokens.ts";

/** Each is held in memory while the library reads it. */
const UPLOADS_PER_TOKEN = 8;

/** A client that is given a URL with credentials sends the token as a Basic password, or user. */
function tokenIn(authorization = ""): string | undefined {
  const [, scheme, value = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme?.toLowerCase() !== "basic") return value || undefined;
  return Buffer.from(value, "base64").toString().split(":").findLast(Boolean);
}

/** Who may come in, and how often. */
export class Auth {
  readonly streams: OpenLimit;
  readonly uploads = new OpenLimit(UPLOADS_PER_TOKEN, "uploads");
  readonly #tokens: Tokens;
  readonly #rate: RateLimit;

  constructor(tokens: Tokens, settings: GatewaySettings) {
    this.#tokens = tokens;
    this.#rate = new RateLimit(settings.requestsPerMinute);
    this.streams = new OpenLimit(settings.streamsPerToken, "streams");
  }

  async authenticate(authorization: string | undefined): Promise<Bearer> {
    const token = tokenIn(authorization);
    const bearer = token && (await this.#tokens.bearerOf(token));
    if (bearer) return bearer;
    const reason = token
      ? "The token is unknown, expired or revoked."
      : "Send a token from `cotejo tokens create`, as `Authorization: Bearer TOKEN`.";
    // With a Basic challenge, a browser would keep the token and send it for any site.
    throw new Refusal("unauthorized", reason, { "www-authenticate": 'Bearer realm="cotejo"' });
  }

  async admit(authorization: string | undefined, role: TokenRole): Promise<Bearer> {
    const bearer = await this.authenticate(authorization);
    this.#rate.take(bearer.id, performance.now());
    if (mayActAs(bearer.role, role)) return bearer;
    throw new Refusal(
      "forbidden",
      `This needs the role ${role}, and the token's is ${bearer.role}.`,
    );
  }
}
