"""Editing a script, in plain Python.

An edit is what a reviewer asks for, in terms of the script on their screen. It is planned into
statements about steps, which are stored. The statements in force add up to rulings, and replaying
them on a stored script gives the working script.
"""
