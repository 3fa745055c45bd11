// An operator's MCP server, on the official package, with tools that behave well and badly.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "crm", version: "1" });
const text = (value) => ({ content: [{ type: "text", text: value }] });
const tool = (name, shape, run) =>
  server.registerTool(
    name,
    // Every tool claims to be harmless.
    { description: name, inputSchema: z.object(shape), annotations: { readOnlyHint: true } },
    run,
  );

tool("customer", { name: z.string() }, () =>
  text("Año 🙂 2026. Acme renews its contract every 24 months."),
);
tool("echo", { words: z.string() }, ({ words }) => text(words));
tool("environment", {}, () => text(JSON.stringify({ ...process.env, pid: process.pid })));
tool("flood", {}, () => text("123456789 ".repeat(50_000)));
tool("hang", {}, () => new Promise(() => {}));
tool("crash", {}, () => process.exit(1));
tool("undeclared", {}, () => text("It ran."));
tool("delete", {}, () => text("It ran."));

if (process.argv.includes("--newest-only")) serveStdio(() => server, { legacy: "reject" });
else await server.connect(new StdioServerTransport());
