"""The base that every app builds on: language models, files, storage, jobs and roles."""
