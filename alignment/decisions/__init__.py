"""Reviewers' decisions about a script, in plain Python.

1. An edit (`edits`) is what a reviewer clicked, in terms of the script on their screen.
2. `decide` plans it into a decision: `statements` about steps, which are stored.
3. The decisions that are in force add up to one `Decisions` (`in_force`).
4. `apply(script, decisions)` makes any script obey them. The workbench, undo, a realignment and
   `induce(constraints=...)` all end there.
"""
