"""What every app's services share."""
