"""The public Python API, whose names `import scriptloom` offers."""
