"""Everything that changes releases, API tokens and logins, and that saves or restores a project."""
