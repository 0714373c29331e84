"""The entry point for web servers."""

import gc

from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.urls import get_resolver

from loomcore.runtime.tuning import collect_less_often
from scriptloom.operations.project import open_project

open_project()
application = WSGIHandler()

# Before the server forks: load the pages once, and share no connection with the children.
get_resolver().check()
connections.close_all()

gc.freeze()
collect_less_often()
