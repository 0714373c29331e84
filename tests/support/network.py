"""Interfering with a browser's requests."""


def intercept_once(page, url, handler):
    """Hands over the next matching request, and lets later ones pass.

    After a route with `times=1` Playwright stops intercepting, which can strand the next request.
    """
    handlers = [handler]
    page.route(url, lambda route: handlers.pop()(route) if handlers else route.fallback())
