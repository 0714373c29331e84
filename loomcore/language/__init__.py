"""Words and vectors: word splitting, the sentence encoder, the parser and WordNet.

The last three are fetched on first need.
"""
