"""Turn an agent's answer and tool calls into scores."""
