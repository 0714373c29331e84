"""Contributors' visits: their arrival, their answers, and whether their work counts."""
