"""Many files at once: checking them on all cores, and linking tools to the swallows beneath."""
