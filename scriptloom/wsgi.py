"""The entry point for web servers."""

import gc
from importlib import import_module

from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.urls import get_resolver

from loomcore.runtime.tuning import collect_less_often
from scriptloom.operations.project import open_project

open_project()
application = WSGIHandler()

# Before the server forks: load the pages and Celery once, and share no connection.
get_resolver().check()
import_module("scriptloom.celery")
connections.close_all()

gc.freeze()
collect_less_often()
