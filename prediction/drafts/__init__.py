"""The project's generator and its drafts: services and jobs."""
