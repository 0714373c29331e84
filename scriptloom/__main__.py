"""Runs the command line as `python -m scriptloom`."""

from scriptloom.cli import main

main()
