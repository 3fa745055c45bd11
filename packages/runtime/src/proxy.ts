export const hasProxy = () =>
  ["HTTPS_PROXY", "HTTP_PROXY"].some(
    (name) => process.env[name] || process.env[name.toLowerCase()],
  );

/** Has `fetch`, and so every SDK, follow `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export async function followProxy(): Promise<void> {
  // Loading undici would slow every command.
  if (!hasProxy()) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici");
  setGlobalDispatcher(new EnvHttpProxyAgent());
}
