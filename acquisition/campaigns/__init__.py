"""The services that run a campaign, from setting it up to paying."""
