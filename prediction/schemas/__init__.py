"""Narrative schemas: verbs that go together, and the participants that they share."""
