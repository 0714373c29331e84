"""This app holds scenarios, sequences and stories, imported from files or written by a crowd."""
