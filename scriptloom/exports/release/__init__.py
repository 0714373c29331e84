"""The files of a release: every export, the datasets and their card, in one archive."""
