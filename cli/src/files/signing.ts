// Signs a bundle's digest with the installation's Ed25519 key, and checks such a signature.
import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Bundle } from "#exports";
import { sha256, systemCodeOf } from "#runtime";

type Signature = NonNullable<Bundle["signature"]>;

/** It is made at its first use. Of two commands that do so at once, the first stands. */
async function keyIn(home: string) {
  const path = join(home, "signing-key.pem");
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(path, pem, { flag: "wx", mode: 0o600 }).catch((error: unknown) => {
    if (systemCodeOf(error) !== "EEXIST") throw error;
  });
  return createPrivateKey(await readFile(path));
}

export async function signatureOf(digest: string, home: string): Promise<Signature> {
  const key = await keyIn(home);
  return {
    publicKey: createPublicKey(key).export({ type: "spki", format: "der" }).toString("base64"),
    value: sign(null, Buffer.from(digest), key).toString("base64"),
  };
}

/** What people compare, to know whose key it is. */
export const fingerprintOf = ({ publicKey }: Signature) => sha256(publicKey).slice(0, 32);

export function isSigned(digest: string, { publicKey, value }: Signature): boolean {
  try {
    const key = createPublicKey({
      key: Buffer.from(publicKey, "base64"),
      type: "spki",
      format: "der",
    });
    return verify(null, Buffer.from(digest), key, Buffer.from(value, "base64"));
  } catch {
    return false;
  }
}
