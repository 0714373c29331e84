"""Models of other kinds than the tiny GPT-2, and folders that only look like one."""

import json
import shutil

import pytest

import scriptloom
from prediction.cleanup.classifiers import SHIPPED
from tests.generation.tiny_model import LEARNING_RATE
from tests.support.data import SAMPLE

pytestmark = pytest.mark.neural
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}


@pytest.fixture
def folder(tiny_base, tmp_path):
    return shutil.copytree(tiny_base, tmp_path / "base")


def put_network(folder, name, **settings):
    import transformers

    kind = getattr(transformers, name)
    settings = {"vocab_size": 900, "num_attention_heads": 2, **SIZES, **settings}
    kind(kind.config_class(**settings)).save_pretrained(folder)


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.mark.parametrize("name", ["LlamaForCausalLM", "GPTNeoXForCausalLM"])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_other_architectures_learn_and_sample(name, bfloat16, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("prediction.generator.language_model._has_bfloat16", lambda _: bfloat16)
    put_network(folder, name)
    stages = []
    generator = scriptloom.fine_tune(
        scriptloom.read_sequences(SAMPLE)[:8],
        tmp_path / "model",
        base=folder,
        epochs=12,
        learning_rate=LEARNING_RATE,
        progress=lambda _, stage: stages.append(stage),
    )
    assert float(stages[-1].split()[-1]) < float(stages[1].split()[-1])
    assert len(generator.sample("making tea", 2)) == 2


DAMAGES = {
    "no such folder": shutil.rmtree,
    "deserializing": lambda x: (x / "model.safetensors").write_bytes(b"cut"),
    "no tokenizer": lambda x: [path.unlink() for path in x.glob("tokenizer*")],
    "no end token": lambda x: change(x / "tokenizer_config.json", eos_token=None),
    "wrong size": lambda x: change(x / "config.json", n_embd=32),
    "weights are missing": lambda x: put_network(x, "LlamaModel"),
    "no causal transformer": lambda x: put_network(x, "BertForMaskedLM"),
    "another model's": lambda x: put_network(x, "LlamaForCausalLM", vocab_size=100),
    "custom code": lambda x: change(
        x / "config.json", model_type="own", auto_map={"AutoConfig": "own.Config"}
    ),
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_a_model_that_would_crash_or_write_noise_is_refused(cause, folder, capsys):
    DAMAGES[cause](folder)
    with pytest.raises(scriptloom.Refusal, match=f"can't be loaded .*{cause}"):
        scriptloom.Generator(folder)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("model", [SHIPPED, "x" * 300])
def test_what_is_no_model_at_all_is_refused(model):
    with pytest.raises(scriptloom.Refusal, match="language model"):
        scriptloom.Generator(model)


def test_a_short_context_cuts_the_steps_and_refuses_a_long_name(folder, tmp_path):
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 2, "n_positions": 64}
    put_network(folder, "GPT2LMHeadModel", **sizes)
    sequences = scriptloom.read_sequences(SAMPLE)
    generator = scriptloom.fine_tune(sequences, tmp_path / "model", base=folder, epochs=0.2)
    assert len(generator.sample("making tea", 2)) == 2
    with pytest.raises(scriptloom.Refusal, match="reads only 64"):
        generator.sample("1, 2, 3, " * 20, 2)


def test_a_full_gpu_is_a_refusal(tiny_base, monkeypatch):
    import torch

    def run_out(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("prediction.generator.language_model._choose", run_out)
    with pytest.raises(scriptloom.Refusal, match="GPU's memory is full"):
        scriptloom.Generator(tiny_base).sample("making tea", 1)
