"""The questions about a script: the reviewer's queue, and the items of crowd tasks.

A question of the queue sets a group of similar steps against an event. The queue keeps nothing
between questions: it reads the working script and its decisions, and each answer is an ordinary
edit. `docs/question-queue.md` explains it.
"""
