"""Telling nouns from verbs in English steps, without a tagger."""
