"""Times every page, API call, command and Python entry point, at three sizes."""
