"""A script as a plain value, and what follows from its events: order, labels and participants."""
