"""Makes calls through the official Python client, and prints what came back as JSON.

The one argument is a plan; see tests/checks/clients.py.
"""

import asyncio
import json
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


def transport(plan):
    if plan["transport"] == "stdio":
        return StdioServerParameters(command=plan["command"][0], args=plan["command"][1:])
    headers = {"Authorization": f"Bearer {plan['token']}"}
    if plan["transport"] == "sse":
        return sse_client(plan["url"], headers=headers)
    return streamable_http_client(plan["url"], http_client=httpx2.AsyncClient(headers=headers, trust_env=False))


async def main(plan):
    async with Client(transport(plan), mode="auto" if plan.get("stateless") else "legacy") as client:
        report = {"revision": client.protocol_version, "results": []}
        report["tools"] = [tool.name for tool in (await client.list_tools()).tools]
        for name, arguments in plan["calls"]:
            result = await client.call_tool(name, arguments)
            report["results"].append([block.model_dump(by_alias=True) for block in result.content])
        if plan.get("resource"):
            report["resource"] = (await client.read_resource(plan["resource"])).contents[0].text
    print(json.dumps(report))


asyncio.run(main(json.loads(sys.argv[1])))
