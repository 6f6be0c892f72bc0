"""Run one tool call under faults and record what happened, in this process or a preloaded one."""
