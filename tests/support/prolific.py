"""A stand-in for Prolific's API on the loopback address, which can be told to fail."""

import json
import re
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.prolific_account import Account, ApiError, require

TOKEN = "stand-in-token-Zq8xW3"
ROUTES = {
    "GET studies/": "list_studies",
    "POST studies/": "create_study",
    r"GET studies/(\w+)/": "get_study",
    r"PATCH studies/(\w+)/": "update_study",
    r"POST studies/(\w+)/transition/": "transition_study",
    r"GET studies/(\w+)/cost/": "study_cost",
    "POST study-cost-calculator/": "calculate_cost",
    "GET submissions/": "list_submissions",
    r"GET submissions/(\w+)/": "get_submission",
    r"POST submissions/(\w+)/transition/": "transition_submission",
    r"POST submissions/(\w+)/request-return/": "request_return",
    "POST submissions/bulk-approve/": "bulk_approve",
    "POST submissions/bonus-payments/": "set_up_bonuses",
    r"POST bulk-bonus-payments/(\w+)/pay/": "pay_bonuses",
}


@dataclass
class Fault:
    how: int | str
    """A status, "hang", "drop" for a closed connection, "garble", or "pass" for no fault."""
    takes_effect: bool = False
    headers: dict = field(default_factory=dict)
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)


class StandIn(Account):
    def __init__(self):
        super().__init__()
        self.calls = []
        self.on_call = lambda name: None
        self._faults, self._all_faults, self._lock = defaultdict(list), [], threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/api/v1/"
        self.env = {"SCRIPTLOOM_PROLIFIC_URL": self.url, "SCRIPTLOOM_PROLIFIC_TOKEN": TOKEN}
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def fail(self, call, how, *, times=1, **options):
        """Let the next calls of this name fail, before or after they take effect."""
        assert call in ROUTES.values()
        self._all_faults.append(fault := Fault(how, **options))
        self._faults[call] += [fault] * times
        return fault

    def recover(self):
        self._faults.clear()
        for fault in self._all_faults:
            fault.released.set()

    def stop(self):
        self.recover()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request, authorization, given):
        """The status, the body, and the fault that spoils them."""
        routes = ((re.fullmatch(route, request), name) for route, name in ROUTES.items())
        match, name = next(((x, name) for x, name in routes if x), (None, request))
        self.on_call(name)
        with self._lock:
            self.calls.append(name)
            fault = self._faults[name].pop(0) if self._faults[name] else Fault("pass")
            if fault.how != "pass" and not fault.takes_effect:
                return 200, b"", fault
            try:
                require(authorization == f"Token {TOKEN}", "The token is invalid.", 401)
                require(match, "Not found.", 404)
                status, body = getattr(self, name)(given, *match.groups())
            except ApiError as error:
                status, body = error.status, _error(error.status, error.detail)
            return status, json.dumps(body).encode(), fault


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = dict(parse_qsl(address.query)) | json.loads(sent or "{}")
        request = f"{self.command} {address.path.removeprefix('/api/v1/')}"
        authorization = self.headers.get("Authorization")
        status, body, fault = self.server.stand_in.answer(request, authorization, given)
        fault.reached.set()
        if fault.how == "hang":
            fault.released.wait(120)
        if fault.how in ("hang", "drop"):
            return
        if fault.how == "garble":
            body = b"<html>Down for maintenance</html>"
        elif fault.how != "pass":
            # It quotes the header, as a careless gateway might.
            status, body = fault.how, json.dumps(_error(fault.how, authorization)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | fault.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_PATCH = do_GET

    def log_message(self, *arguments):
        pass


def _error(status, detail):
    return {"error": {"status": status, "error_code": 140007, "title": "Error", "detail": detail}}
