"""From paths to text and syntax trees."""
