"""The script HMM, which predicts events by walking through scripts."""
