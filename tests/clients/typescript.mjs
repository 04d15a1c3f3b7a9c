// Makes calls through the official TypeScript client, and prints what came back as JSON.
// The one argument is a plan; see tests/checks/clients.py.
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const plan = JSON.parse(process.argv[2]);
const requestInit = { headers: { Authorization: `Bearer ${plan.token}` } };
const transports = {
  stdio: () => new StdioClientTransport({ command: plan.command[0], args: plan.command.slice(1) }),
  mcp: () => new StreamableHTTPClientTransport(new URL(plan.url), { requestInit }),
  sse: () => new SSEClientTransport(new URL(plan.url), { requestInit }),
};

const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode: plan.stateless ? "auto" : "legacy" } });
await client.connect(transports[plan.transport]());
const report = { revision: client.getNegotiatedProtocolVersion(), results: [] };
report.tools = (await client.listTools()).tools.map((tool) => tool.name);
for (const [name, args] of plan.calls) {
  report.results.push((await client.callTool({ name, arguments: args })).content);
}
if (plan.resource) {
  report.resource = (await client.readResource({ uri: plan.resource })).contents[0].text;
}
await client.close();
console.log(JSON.stringify(report));
