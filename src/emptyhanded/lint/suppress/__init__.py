"""Ways in for old code. All of them work on the findings of a finished run."""
