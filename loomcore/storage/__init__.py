"""The places beside the tables where people's text can lie, which erasure has to know."""
