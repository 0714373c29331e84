"""Log lines as JSON, with nothing in them that a person wrote or that names a person."""

import json
import logging
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

OUR_LOGGERS = ("acquisition", "alignment", "loomcore", "prediction", "scriptloom", "textmapping")


class JsonFormatter(logging.Formatter):
    """Logs routes and error types, since paths hold contributors' keys and errors quote data."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
        }
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            line["route"] = match.route
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{'/'.join(PurePath(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(OUR_LOGGERS):
        return record.getMessage()
    if isinstance(record.msg, BaseException):
        return type(record.msg).__name__
    if record.name.startswith("django.security"):
        return "Refused a suspicious request. The logger's name gives the kind."
    if isinstance(record.args, tuple) and record.args:
        with suppress(TypeError, ValueError):
            return str(record.msg) % tuple(map(_harmless, record.args))
    return str(record.msg)


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float) else "..."
