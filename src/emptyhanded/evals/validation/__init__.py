"""Grade the eval before it grades the agent."""
