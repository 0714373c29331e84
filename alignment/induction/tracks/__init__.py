"""Finding the different ways to do a scenario, such as by phone and online."""

from alignment.induction.tracks.finding import find_tracks

__all__ = ["find_tracks"]
