"""What a run found, as data. The fields are the JSON of a report."""
