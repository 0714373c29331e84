"""The certificates that HTTP clients trust."""

from functools import cache
from ssl import SSLContext

import httpx2


@cache
def tls_context(*, trust_env: bool) -> SSLContext:
    """Return the context that a client would make, but make it once: that takes 30 ms."""
    return httpx2.create_ssl_context(trust_env=trust_env)
