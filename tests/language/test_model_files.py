import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from loomcore.language.encoder import load_encoder
from loomcore.language.model_files import MULTILINGUAL_ENCODER, find_model
from loomcore.messages.refusal import Refusal

BERT = json.dumps({"model_type": "bert", "hidden_act": "gelu", "num_attention_heads": 4})
FIND = (
    "from loomcore.language.model_files import find_model; print(find_model('lab/model').weights)"
)


class Hub(BaseHTTPRequestHandler):
    """Its server's `files` hold a text or an error's status by name."""

    def do_GET(self):
        self.server.asked.append(name := self.path.split("/resolve/")[-1].partition("/")[2])
        file = self.server.files.get(name, 404)
        body = b"" if isinstance(file, int) else file.encode()
        self.send_response(file if isinstance(file, int) else 200)
        headers = {"X-Repo-Commit": "a" * 40, "ETag": f'"{len(name)}"', "Content-Length": len(body)}
        for header in (
            headers | ({"X-Error-Code": "EntryNotFound"} if file == 404 else {})
        ).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.files = [], {"tokenizer.json": "{}", "onnx/model.onnx": "weights"}
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path)}
    server.find = lambda: subprocess.run(
        [sys.executable, "-c", FIND], env=os.environ | env, capture_output=True, text=True
    )
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.slow
@pytest.mark.once
def test_an_error_selects_no_other_weights_and_a_cached_model_asks_nothing(hub):
    hub.files["onnx/model_quantized.onnx"] = 403
    assert "can't be fetched (onnx/model_quantized.onnx)" in hub.find().stderr
    assert "onnx/model.onnx" not in hub.asked
    del hub.files["onnx/model_quantized.onnx"]
    assert hub.find().stdout.strip().endswith("onnx/model.onnx")
    hub.asked.clear()
    hub.files["onnx/model_quantized.onnx"] = "newer weights"
    assert (hub.find().stdout.strip().endswith("onnx/model.onnx"), hub.asked) == (True, [])


def test_a_folder_needs_onnx_unless_it_holds_bert(tmp_path):
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).touch()
    (tmp_path / "config.json").write_text(BERT.replace('"bert"', '"mpnet"'))
    with pytest.raises(Refusal, match=r"needs tokenizer\.json, and onnx/"):
        find_model(str(tmp_path))
    (tmp_path / "config.json").write_text(BERT)
    assert find_model(str(tmp_path)).heads == 4


@pytest.mark.neural
def test_safetensors_give_the_vectors_that_pytorch_gives():
    import torch
    from transformers import AutoModel

    encoder, text = load_encoder(MULTILINGUAL_ENCODER), "お湯を沸かして、Tee aufgießen"
    model = AutoModel.from_pretrained(encoder.weights_file.parent)
    with torch.no_grad():
        expected = model(torch.tensor(encoder.tokens([text])))[0][0].mean(0).numpy()
    assert encoder.encode([text])[0] @ expected / np.linalg.norm(expected) > 0.9995
