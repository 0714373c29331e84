"""A stand-in for a chat endpoint on the loopback address, and replies by hand."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "stand-in-key-Vb7nQ2xK"


def reply_to(prompt, **fields):
    return json.dumps({"prompt": re.findall(r'"prompt": "(\w+)"', prompt)[-1], **fields})


def data_of(prompt):
    return prompt.split("\n=====\n")[1]


def answer_files(folder, answer):
    """Reply to each prompt in the folder that has no reply, and return those prompts."""
    prompts = []
    for path in sorted(folder.glob("*.prompt.txt")):
        if not (reply := folder / path.name.replace("prompt", "reply")).exists():
            prompts.append(path.read_text(encoding="utf-8"))
            reply.write_text(answer(prompts[-1]), encoding="utf-8")
    return prompts


class StandIn:
    """Replies with `answer(prompt)`, once the `faults` are used up.

    A fault is a status, a status with a body, "hang", "drop", "garble", a whole choice, or None
    for no fault. It may also be a function, which runs while the request waits and returns one.
    """

    def __init__(self):
        self.answer, self.faults, self.requests = reply_to, [], []
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.stand_in = self
        self.env = {
            "SCRIPTLOOM_LLM_URL": f"http://127.0.0.1:{self._server.server_port}/v1",
            "SCRIPTLOOM_LLM_MODEL": "stand-in",
            "SCRIPTLOOM_LLM_KEY": KEY,
        }
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def prompts(self):
        return [body["messages"][0]["content"] for _, body in self.requests]

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in = self.server.stand_in
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stand_in.requests.append(({k.lower(): v for k, v in self.headers.items()}, body))
        fault = stand_in.faults.pop(0) if stand_in.faults else None
        fault = fault() if callable(fault) else fault
        if self.path != "/v1/chat/completions":
            fault = 404
        if fault == "hang":
            stand_in.closed.wait()
        elif fault == "garble":
            self._send(200, "<html>Welcome</html>")
        elif isinstance(fault, tuple):
            self._send(fault[0], json.dumps(fault[1]))
        elif isinstance(fault, int):
            said = f"No luck with {self.headers.get('Authorization')}"
            self._send(fault, json.dumps({"error": {"message": said}}))
        elif fault != "drop":
            choice = fault or {
                "message": {"content": stand_in.answer(body["messages"][0]["content"])},
                "finish_reason": "stop",
            }
            self._send(200, json.dumps({"choices": [choice]}))

    def _send(self, status, text):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
