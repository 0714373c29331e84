"""The interface that crowd tasks implement. `services/campaigns` runs the campaigns."""
