"""One run against another: the gate, and runs side by side."""
