"""The script workbench and the list of scenarios."""

from alignment.admin import scenarios as scenarios
