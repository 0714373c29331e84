"""Running a campaign's study through Prolific's API."""
