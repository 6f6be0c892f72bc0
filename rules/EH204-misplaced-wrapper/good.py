import emptyhanded
from fastmcp import FastMCP

server = FastMCP("library")


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
def innermost(db) -> list[str]:
    return db.titles()


@emptyhanded.tool(empty_when=emptyhanded.is_empty)
def called_from_python(db) -> list[str]:
    return db.titles()
