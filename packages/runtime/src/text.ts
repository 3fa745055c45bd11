import { createHash, randomUUID } from "node:crypto";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export const sha256 = (data: string | Uint8Array) =>
  createHash("sha256").update(data).digest("hex");

/** A short id that is the same for equal values. */
export const digest = (value: unknown) => sha256(JSON.stringify(value)).slice(0, 32);

/** 80 random bits. They come from a UUID, since Node buffers the entropy for those. */
export function newId(): string {
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(-12);
}

/** UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD. Lines end in `\n`. */
export const decodeText = (bytes: Uint8Array) => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");

export const clip = (text: string, maxChars: number) =>
  text.length > maxChars ? `${text.slice(0, maxChars - 1).toWellFormed()}…` : text;

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Keeps text from closing the tag that marks it as data in a prompt. */
export const escapeTags = (text: string) => text.replace(/<(?=\s*\/?\s*[a-z])/gi, "&lt;");
export const unescapeTags = (text: string) => text.replace(/&lt;(?=\s*\/?\s*[a-z])/gi, "<");

/** A server's address without its credentials, for messages and logs. */
export const withoutCredentials = (url: string) => url.replace(/\/\/.*@/, "//").split("?")[0] ?? "";
