"""A tool that comes back empty-handed must say why."""
