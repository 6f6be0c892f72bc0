"""One module for each rule. A rule only reports: `analysis` does the work."""
