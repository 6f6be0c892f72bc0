"""Set `status="error"` on the messages that carry a failure's text.

A LangChain tool cannot do so itself without knowing its call's id, and middleware can be
forgotten. A callback sees the finished message before the agent does.
"""

import functools
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.tracers.context import register_configure_hook

from emptyhanded.runtime.wording import FAILED


class FlagFailures(BaseCallbackHandler):  # type: ignore[misc]
    run_inline = True
    ignore_chain = ignore_chat_model = ignore_llm = True
    ignore_custom_event = ignore_retriever = ignore_retry = True

    def on_tool_end(self, output: Any, **_: Any) -> None:
        if isinstance(output, ToolMessage):
            content = output.content
            if isinstance(content, str) and content.startswith(FAILED):
                output.status = "error"


@functools.cache
def install() -> None:
    everywhere = ContextVar("emptyhanded_flag_failures", default=FlagFailures())  # noqa: B039
    register_configure_hook(everywhere, inheritable=True)
