"""Results, `@tool`, error kinds, model text and delivery to frameworks."""
