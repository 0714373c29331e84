"""From a text that someone typed to ranked events in readable words."""
