"""The project's predictors, generator and drafts: their requests, jobs and storage."""
