"""Asking a chat model, at an endpoint or by hand, with one store of prompts and replies."""
