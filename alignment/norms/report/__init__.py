"""The norms as one self-contained HTML page."""
