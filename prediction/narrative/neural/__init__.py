"""What the LSTM models share. Only the `neural` extra can import these modules."""
