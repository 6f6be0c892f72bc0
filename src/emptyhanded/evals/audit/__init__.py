"""Score recorded conversations, with no suite and no agent."""
