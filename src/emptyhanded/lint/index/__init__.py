"""What the standard library's `ast` can tell quickly: definitions, names, calls and tools."""
