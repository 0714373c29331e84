"""What every API call must pass: the token, the permission and the limits."""

from typing import Annotated, Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja import Field, Path, Schema
from ninja.pagination import LimitOffsetPagination, paginate
from ninja.parser import Parser
from ninja.security import HttpBearer

from loomcore.messages.validation import parse_request
from scriptloom.services.access import user_of

MAX_NUMBER = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=MAX_NUMBER)]


class Needs(HttpBearer):
    """Lets in a token whose person has this permission."""

    def __init__(self, permission: str) -> None:
        super().__init__()
        self._permission = permission

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if (user := user_of(token)) and not user.has_perm(self._permission):
            raise PermissionDenied
        return user


def caller(request: HttpRequest) -> User:
    return cast(User, request.auth)  # type: ignore[attr-defined]


class Given(Schema, extra="forbid"):
    """A request's body. A misspelt field is refused, not passed over."""


class CheckedJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_request(request.body)


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1_000)
        offset: int = Field(0, ge=0, le=MAX_NUMBER)


paged = paginate(Paging)
