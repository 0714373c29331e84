"""A script's statistics: tidy tables, stability, groups and the report."""
