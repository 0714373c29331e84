"""Running campaigns: people, places, answers and pay."""
