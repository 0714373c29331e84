"""The list of jobs, and what the apps' admin pages share."""

from loomcore.admin import jobs as jobs
