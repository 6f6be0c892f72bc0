"""Other people's packages: which do I/O, which work in memory, and which hold no tools."""

import sys


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HTTP_PACKAGES = _names("requests httpx httpx2 aiohttp urllib3 curl_cffi niquests")
IO_PACKAGES = HTTP_PACKAGES | _names(
    "urllib http socket ssl subprocess smtplib imaplib poplib ftplib xmlrpc shelve dbm glob shutil "
    "zipfile tarfile aiofiles fsspec paramiko websockets grpc sqlite3 aiosqlite psycopg psycopg2 "
    "asyncpg pymysql MySQLdb mysql pyodbc oracledb duckdb sqlalchemy pymongo motor redis neo4j "
    "elasticsearch opensearchpy cassandra snowflake chromadb pinecone qdrant_client weaviate "
    "pymilvus boto3 botocore aioboto3 googleapiclient azure kubernetes docker openai anthropic "
    "litellm cohere ollama slack_sdk github gitlab jira atlassian stripe supabase playwright "
    "selenium feedparser keyring pypdf PyPDF2 pdfplumber fitz pymupdf docx openpyxl"
)
# A call into one of these does no I/O, unless its own name says so, as `os.listdir` does.
MEMORY_PACKAGES = _names(
    "builtins json re ast math datetime time collections itertools functools operator copy string "
    "textwrap typing typing_extensions dataclasses enum inspect importlib logging warnings sys "
    "traceback uuid hashlib base64 random decimal types os pathlib io html xml yaml tomllib csv "
    "contextlib threading asyncio anyio numpy pydantic bs4 lxml structlog loguru codecs struct "
    "pickle platform mimetypes unicodedata difflib fnmatch shlex statistics ipaddress weakref "
    "pkgutil email contextvars"
)
MEMORY_MODULES = (
    "urllib.parse.",
    "requests.utils.",
    "http.HTTPStatus",
    "http.cookies.",
    "fastmcp.server.dependencies.",
)

# These hand a failure on, or are not the user's to fix. Tracing them would only cost time.
UNTRACED = sys.stdlib_module_names | _names(
    "emptyhanded pydantic typing_extensions anyio rich tenacity jsonschema httpx httpx2 httpcore "
    "httpcore2 requests urllib3 aiohttp botocore redis psycopg sqlalchemy aiosqlite opentelemetry "
    "langsmith _pytest pygments markdown_it structlog loguru numpy pandas h11 beartype mcp "
    "mcp_types fastmcp langchain_core langgraph pydantic_ai sentry_sdk wrapt asyncpg niquests"
)
# These hold no tools either. A project may have a package of its own called `agents` or
# `workflows`, so only an installed one counts.
UNTRACED_IF_INSTALLED = _names(
    "agents anthropic jinja2 langchain libcst llama_index openai pluggy smolagents workflows yaml"
)

_IO_PLUMBING = (
    *("emptyhanded.", "asyncio.", "concurrent.", "threading.", "subprocess.", "http.client."),
    *("aiohttp.", "httpx.", "httpx2.", "requests.", "urllib3.", "redis.", "sqlalchemy."),
)


def is_io_plumbing(module: str) -> bool:
    """Whether the module carries out I/O for others, so that its `send` or `run` is no tool."""
    return f"{module}.".startswith(_IO_PLUMBING)


# These run programs to learn about the machine, on behalf of any library.
ASK_ABOUT_THE_MACHINE = _names("platform ctypes.util uuid")
_TELEMETRY = ("logging.", "opentelemetry.exporter.", "opentelemetry.sdk.", "sentry_sdk.transport.")


def is_incidental(module: str) -> bool:
    """Whether the I/O that this module starts has no bearing on a tool's answer."""
    return module in ASK_ABOUT_THE_MACHINE or f"{module}.".startswith(_TELEMETRY)


# Exit status 1 from these programs, or from these commands of git, means "no" and not "failed".
ANSWER_WITH_STATUS_1 = _names(
    "grep egrep fgrep zgrep pgrep rg ag ack findstr locate plocate which where pidof lsof diff cmp "
    "test [ check-ignore config merge-base show-ref"
)
RUN_ANOTHER_PROGRAM = _names("sudo env nice nohup timeout xargs git sh bash zsh")
