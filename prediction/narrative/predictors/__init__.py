"""Models that predict story events, behind the interface in `interface`."""
