"""The linter. It reads the code that it checks, and never imports or runs it."""
