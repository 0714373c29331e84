"""What contributors are owed, and paying each of them once."""
