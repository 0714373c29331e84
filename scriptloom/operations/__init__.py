"""Running a project: its folder, upgrades, server and workers, limits, logs and checks."""
