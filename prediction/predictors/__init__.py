"""The models that predict events, one a file or folder. `registry` names them all."""
