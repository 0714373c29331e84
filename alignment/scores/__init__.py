"""Scoring new people's sequences against a frozen norm. `docs/scores.md` defines the measures."""
