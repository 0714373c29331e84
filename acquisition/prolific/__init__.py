"""A client for Prolific's API, written after its OpenAPI description."""
