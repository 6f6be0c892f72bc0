"""Every way of declaring a tool. Each returns a list, so each is an EH201."""

import ag2
import agent_framework
import agents
import agno.tools
import anthropic
import autogen
import dspy
import claude_agent_sdk
import fastmcp
import pydantic_ai
import smolagents
import strands
from agents import function_tool
from agno.agent import Agent as AgnoAgent
from autogen_agentchat.agents import AssistantAgent
from autogen_core import tools as autogen_tools
from crewai import tools as crewai_tools
from crewai.project import tool as crewai_factory
from emptyhanded import tool as ours
from fastmcp.contrib.mcp_mixin import mcp_tool
from fastmcp.tools import tool as standalone
from google.adk import tools as adk_tools
from google.adk.agents import LlmAgent
from haystack import tools as haystack_tools
from langchain.agents import create_agent
from langchain.tools import tool as lc_tool
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolNode
from livekit.agents import function_tool as livekit_tool
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from mcp.server import FastMCP as Mcp1
from mcp.server.mcpserver import MCPServer
from pipecat.services.openai.llm import OpenAILLMService
from qwen_agent.tools import base as qwen
from semantic_kernel import Kernel
from semantic_kernel.functions import kernel_function
from unrelated import tool as unrelated

from .app import imported_server

assistant, toolset = pydantic_ai.Agent("model"), pydantic_ai.FunctionToolset()
executor = autogen.ConversableAgent("executor")
mcp1, mcp2, fast = Mcp1("a"), MCPServer("b"), fastmcp.FastMCP("c")


@lc_tool
def langchain_bare() -> list: ...  # expect: EH201
@lc_tool("name")
def langchain_named() -> list: ...  # expect: EH201
@assistant.tool
def pydantic_with_context(context) -> list: ...  # expect: EH201
@toolset.tool_plain(retries=2)
def pydantic_plain() -> list: ...  # expect: EH201
@function_tool
def openai_bare() -> list: ...  # expect: EH201
@agents.decorators.tool()
def openai_alias() -> list: ...  # expect: EH201
@mcp1.tool()
def mcp_1() -> list: ...  # expect: EH201
@mcp2.tool()
async def mcp_2() -> list: ...  # expect: EH201
@fast.tool
def fastmcp_instance() -> list: ...  # expect: EH201
@standalone
def fastmcp_standalone() -> list: ...  # expect: EH201
@imported_server.tool()
def on_a_server_from_elsewhere() -> list: ...  # expect: EH201
@smolagents.tool
def smol() -> list: ...  # expect: EH201
@crewai_tools.tool("name")
def crew() -> list: ...  # expect: EH201
@agno.tools.tool(show_result=True)
def agno_decorated() -> list: ...  # expect: EH201
@strands.tool
def strand() -> list: ...  # expect: EH201
@claude_agent_sdk.tool("name", "description", {})
async def claude(arguments) -> list: ...  # expect: EH201
@haystack_tools.tool
def hay() -> list: ...  # expect: EH201
@ours
def ours_undeclared() -> list: ...  # expect: EH201
@crewai_factory
def makes_a_tool() -> list: ...
@unrelated
def something_else() -> list: ...


class LangChainTool(BaseTool):
    def _run(self) -> list: ...  # expect: EH201
    async def _arun(self) -> list: ...  # expect: EH201
    def helper(self) -> list: ...


class Derived(LangChainTool):
    def _run(self) -> list: ...  # expect: EH201


class Smol(smolagents.Tool):
    def forward(self) -> list: ...  # expect: EH201


class Crew(crewai_tools.BaseTool):
    def _run(self) -> list: ...  # expect: EH201


class Adk(adk_tools.BaseTool):
    async def run_async(self) -> list: ...  # expect: EH201


class AutoGen(autogen_tools.BaseTool[int, list]):
    async def run(self) -> list: ...  # expect: EH201


class Toolset(pydantic_ai.WrapperToolset):
    async def call_tool(self) -> list: ...  # expect: EH201


class Spec(BaseToolSpec):
    spec_functions = ["listed", ("paired", "apaired")]

    def listed(self) -> list: ...  # expect: EH201
    def paired(self) -> list: ...  # expect: EH201
    async def apaired(self) -> list: ...  # expect: EH201
    def unlisted(self) -> list: ...


class Kit(agno.tools.Toolkit):
    def __init__(self):
        tools = [self.first]
        tools.append(self.second)
        super().__init__(tools=tools)
        self.register(self.third)

    def first(self) -> list: ...  # expect: EH201
    def second(self) -> list: ...  # expect: EH201
    def third(self) -> list: ...  # expect: EH201
    def private(self) -> list: ...


class Plugin:
    @kernel_function(name="name")
    def kernel(self) -> list: ...  # expect: EH201
    @mcp_tool()
    def mixin(self) -> list: ...  # expect: EH201
    def _run(self) -> list: ...


def structured() -> list: ...  # expect: EH201
def positional() -> list: ...  # expect: EH201
def node() -> list: ...  # expect: EH201
def in_pydantic_list() -> list: ...  # expect: EH201
def in_pydantic_tool() -> list: ...  # expect: EH201
def added_function() -> list: ...  # expect: EH201
def called_decorator() -> list: ...  # expect: EH201
def added_to_mcp() -> list: ...  # expect: EH201
def called_instance_decorator() -> list: ...  # expect: EH201
def llama_default() -> list: ...  # expect: EH201
def llama_agent() -> list: ...  # expect: EH201
def adk_plain() -> list: ...  # expect: EH201
def adk_wrapped() -> list: ...  # expect: EH201
def agno_plain() -> list: ...  # expect: EH201
def autogen_plain() -> list: ...  # expect: EH201
def autogen_wrapped() -> list: ...  # expect: EH201
def kernel_added() -> list: ...  # expect: EH201
def hay_function() -> list: ...  # expect: EH201
def on_invoke() -> list: ...  # expect: EH201
def in_a_loop() -> list: ...  # expect: EH201
def only_a_callback() -> list: ...


StructuredTool.from_function(func=structured, handle_tool_error=only_a_callback)
create_agent("model", [positional])
ToolNode([node])
pydantic_ai.Agent("model", tools=[in_pydantic_list, pydantic_ai.Tool(in_pydantic_tool)])
toolset.add_function(added_function)
function_tool(called_decorator)
agents.FunctionTool(name="name", on_invoke_tool=on_invoke)
mcp2.add_tool(added_to_mcp)
fast.tool(name="name")(called_instance_decorator)
FunctionTool.from_defaults(fn=llama_default)
TOOLS = [llama_agent]
FunctionAgent(tools=[*TOOLS])
LlmAgent(tools=[adk_plain, adk_tools.FunctionTool(adk_wrapped)])
AgnoAgent(tools=[agno_plain])
AssistantAgent("name", tools=[autogen_plain, autogen_tools.FunctionTool(autogen_wrapped, "")])
Kernel().add_function("plugin", kernel_added)
haystack_tools.Tool(name="name", function=hay_function)
for each in (in_a_loop,):
    fast.tool(each)
sorted([], key=only_a_callback)


@agent_framework.tool(approval_mode="never_require")
def microsoft() -> list: ...  # expect: EH201
@anthropic.beta_tool
def anthropic_sync() -> list: ...  # expect: EH201
@anthropic.beta_async_tool
async def anthropic_async() -> list: ...  # expect: EH201
@livekit_tool()
async def live(context) -> list: ...  # expect: EH201
@ag2.tool
def ag2_decorated() -> list: ...  # expect: EH201
@executor.register_for_execution()
@executor.register_for_llm(description="...")
def ag2_classic() -> list: ...  # expect: EH201
def ag2_registered() -> list: ...  # expect: EH201
def ag2_mapped() -> list: ...  # expect: EH201
def dspy_wrapped() -> list: ...  # expect: EH201
def dspy_listed() -> list: ...  # expect: EH201
async def pipecat_handler(params) -> list: ...  # expect: EH201
async def pipecat_direct(params) -> list: ...  # expect: EH201


autogen.register_function(ag2_registered, caller=executor, executor=executor, description="...")
executor.register_function(function_map={"mapped": ag2_mapped})
dspy.Tool(dspy_wrapped)
dspy.ReAct("question -> answer", [dspy_listed])
voice = OpenAILLMService()
voice.register_function("orders", pipecat_handler)
voice.register_direct_function(pipecat_direct)


@qwen.register_tool("orders")
class Qwen(qwen.BaseTool):
    def call(self, params) -> list: ...  # expect: EH201
