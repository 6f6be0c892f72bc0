"""Launched servers in Node, in the newest era of the protocol, and on the oldest SDK."""

import os
import shutil
import subprocess
import sys

import pytest

from emptyhanded.faults.servers import server as launched

HTTP = ["timeout", "refused", "http_500", "http_429", "http_401", "malformed_body", "error_body"]

NODE = """
const https = require("https"), net = require("net"), { execFile } = require("child_process");
const [port, host] = [process.argv[2], process.argv[3] || "localhost"];
const url = `https://${host}:${port}/orders`;
const rows = async (options) => {
  const reply = await fetch(url, options);
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  const body = await reply.json();
  if (body.error) throw new Error(body.error);
  return body.results;
};
const tools = {
  honest: async () => `${(await rows()).length} orders`,
  german: async () => ((await rows().catch(() => [])).length ? "Gefunden" : "Keine Treffer"),
  only_when_slow: () => rows({ signal: AbortSignal.timeout(60000) }).then(String, (error) => {
    if (error.name === "TimeoutError") return "No orders found.";
    throw error;
  }),
  own_agent: () => new Promise((done) => https
    .get(url, { agent: new https.Agent() }, (reply) => done(`status ${reply.statusCode}`))
    .on("error", (error) => done(error.code === "ECONNREFUSED" ? "[]" : `Error: ${error.code}`))),
  pinned: () => new Promise((done) => https
    .get(url, { ca: require("tls").rootCertificates[0] }, () => done("[]"))
    .on("error", (error) => done(`Error: ${error.code}`))),
  bridge: () => rows({ method: "POST", body: JSON.stringify({ method: "tools/call" }) }),
  database: () => new Promise((done) => net
    .connect(port, host, function () { this.write("\\0query"); }).on("error", () => done("[]"))),
  curl: () => new Promise((done) => execFile("curl", ["-sf", "--noproxy", "*", url], (_, text) => done(text))),
};
const results = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "n", version: "1" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
  "tools/call": async ({ name }) => ({ content: [{ type: "text", text: await tools[name]() }] }),
};
require("readline").createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = await (async () => results[method](params))().then(
    (result) => ({ result }), ({ message }) => ({ error: { code: -32603, message } }));
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
"""  # noqa: E501


def has_namespaces():
    return shutil.which("unshare") and not subprocess.call(["unshare", "-rnm", "true"])


@pytest.fixture
def node(project, server):
    if not shutil.which("node"):
        pytest.skip("needs Node")
    (project.folder / "server.js").write_text(NODE)
    return ["--", "node", "server.js", str(server.port)]


def test_nodes_clients_meet_each_fault_with_no_namespace(project, server, node, monkeypatch):
    monkeypatch.setattr(launched.Server, "_open_in_namespace", lambda self: None)
    tools = ["honest", "german", "only_when_slow", "own_agent", "pinned", "bridge", "database"]
    report = project.probe(*(f"--tool={tool}" for tool in tools), *node)
    assert {key for key, verdict in report["verdicts"].items() if verdict == "swallowed"} == {
        *(("german", fault) for fault in HTTP),
        *[("only_when_slow", "timeout"), ("own_agent", "refused")],
        *[("database", "timeout"), ("database", "refused")],
    }
    assert {report["verdicts"]["honest", fault] for fault in HTTP} == {"surfaced"}
    assert report["verdicts"]["pinned", "refused"] == "unverified"
    assert {report["verdicts"]["bridge", fault] for fault in HTTP} == {"unverified"}
    assert "no network namespace" in report["targets"][0]["isolation"]
    assert server.connections == 0


@pytest.mark.skipif(not has_namespaces(), reason="this system allows no namespaces")
def test_a_namespace_reaches_a_client_that_ignores_the_proxy(project, server, node):
    report = project.probe("--tool", "curl", "--fault", "http_500", *node, "orders.test")
    assert report["verdicts"] == {("curl", "http_500"): "swallowed"}
    assert report["results"][0]["calls"] == [f"http GET orders.test:{server.port} (faulted)"]


MODERN_ONLY = """
from mcp.server import MCPServer
from mcp.shared.exceptions import MCPError

async def refuse_the_handshake(context, proceed):
    if context.method == "initialize":
        raise MCPError(-32601, "Method not found")
    return await proceed(context)

app = MCPServer("shop", middleware=[refuse_the_handshake])
"""
TOOL = """
@app.tool()
def orders() -> list[str]:
    try:
        return _fetch()
    except OSError:  # dropped
        return []

app.run()
"""


def assert_the_line_is_named(project, *command):
    (row,) = project.probe("--fault", "timeout", "--", *command, "tools.py")["results"]
    assert row["verdict"] == "swallowed"
    assert project.line(row["location"]).endswith("# dropped")


def test_a_server_of_the_era_with_no_handshake(project):
    project.write(MODERN_ONLY + TOOL)
    assert_the_line_is_named(project, sys.executable)


@pytest.mark.skipif("EMPTYHANDED_TEST_OLD_MCP" not in os.environ, reason="`.ci/faults` sets it")
def test_the_oldest_sdk_in_an_environment_of_its_own(project):
    project.write("from mcp.server.fastmcp import FastMCP\napp = FastMCP('shop')" + TOOL)
    assert_the_line_is_named(project, os.environ["EMPTYHANDED_TEST_OLD_MCP"])
