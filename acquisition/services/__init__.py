"""Every change to scenarios, sequences, campaigns, visits, payments and studies, and their jobs."""
