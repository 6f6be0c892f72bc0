"""Put cases to the agent, inject their faults, and record the tool calls."""
