"""How a process runs: its cores, its garbage collection and its imports."""
