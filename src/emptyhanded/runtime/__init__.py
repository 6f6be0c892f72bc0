"""Results, `@tool`, error kinds, model text and delivery to frameworks.

Private: the public names are those of the `emptyhanded` package.
"""
