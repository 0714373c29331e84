"""Revising a script with a chat model, in plain Python.

1. `listing` chooses the wordings to show, and `regrouping` asks for their events.
2. `weighing` sets the model's view against the method's, and places the steps that weren't shown.
3. `checking` asks again where the two disagree, and for the participants and scenes.
4. `proposal` cuts the result into parts that a reviewer can accept, and plans them as a decision.
"""
