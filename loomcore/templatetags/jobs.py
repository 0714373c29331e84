"""Lets a template ask `user|may_start:job.kind` before it shows a job's buttons."""

from django.template import Library

from loomcore.jobs.kinds import may_start

register = Library()
register.filter(may_start)
