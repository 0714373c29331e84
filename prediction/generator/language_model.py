"""Loading a causal language model by hub name or folder, and sampling from it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from transformers.activations import NewGELUActivation

from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from prediction.generator.settings import is_folder

TOP_K, TOP_P = 50, 0.9
SAMPLES_AT_ONCE = 128
MIN_ROOM = 30
"""A prompt must leave room for so many tokens, which are enough for a few steps."""
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


class Sample(NamedTuple):
    text: str
    complete: bool
    """Whether the model ended the text itself, before the limit did."""


@contextmanager
def within_gpu_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise Refusal(
            "The GPU's memory is full. Free it, choose a smaller model, or set "
            "CUDA_VISIBLE_DEVICES=-1 to use the CPU."
        ) from error


class LanguageModel:
    def __init__(self, name: str, *, to_train: bool = False) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.has_bfloat16 = _has_bfloat16(self.device)
        dtype = torch.bfloat16 if self.has_bfloat16 and not to_train else torch.float32
        self.tokenizer, network = _load_pretrained(name, dtype)
        with within_gpu_memory():
            self.network = network.to(self.device)
        _use_quick_kernels(self.network, self.device)
        self.end: int = self.tokenizer.eos_token_id
        start = self.tokenizer.bos_token_id
        self._start: int = self.end if start is None else start
        self._context = getattr(network.config.get_text_config(), "max_position_embeddings", None)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def prompt_ids(self, text: str) -> list[int]:
        # A step that spells out a special token is still only text.
        pieces = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)
        return [self._start, *pieces["input_ids"]]

    def room_after(self, prompt: str, wanted: int) -> int:
        """Return how many of the wanted tokens fit into the model's context after the prompt."""
        given = len(self.prompt_ids(prompt))
        if self._context and self._context - given < MIN_ROOM:
            raise Refusal(
                f'The prompt "{prompt[:80]}…" has {given:,} tokens, and the model reads only '
                f"{self._context:,}, with its steps. Shorten it, or choose another model."
            )
        return min(wanted, self._context - given) if self._context else wanted

    @within_gpu_memory()
    def sample(
        self, prompt: str, count: int, max_tokens: int, seed: int, progress: Progress = no_progress
    ) -> list[Sample]:
        """Sample `count` continuations. A seed always gives the same ones on the same hardware."""
        draw = torch.Generator(self.device).manual_seed(seed)
        max_tokens = self.room_after(prompt, max_tokens)
        rows: list[list[int]] = []

        def report_ended(ended: int) -> None:
            progress((len(rows) + ended) / count, "Sampling")

        while (left := min(count - len(rows), SAMPLES_AT_ONCE)) > 0:
            rows += self._continue(prompt, left, max_tokens, draw, report_ended)
        return [
            Sample(self.tokenizer.decode(row, skip_special_tokens=True), row[-1] == self.end)
            for row in rows
        ]

    @torch.inference_mode()
    def _continue(
        self, prompt: str, count: int, max_tokens: int, draw: Any, report: Callable[[int], None]
    ) -> list[list[int]]:
        # Unlike `generate`, this reads the prompt once, drops each row as it ends, and never
        # sorts the whole vocabulary.
        ids = torch.tensor([self.prompt_ids(prompt)], device=self.device)
        state = self.network.eval()(ids, use_cache=True, logits_to_keep=1)
        cache, logits = state.cache, state.logits[:, -1].expand(count, -1)
        cache.batch_repeat_interleave(count)
        rows: list[list[int]] = [[] for _ in range(count)]
        running = list(rows)
        for _ in range(max_tokens):
            chosen = _choose(logits, draw)
            for row, token in zip(running, chosen.tolist(), strict=True):
                row.append(token)
            going_on = (chosen != self.end).nonzero()[:, 0]
            if len(going_on) < len(running):
                running = [row for row in running if row[-1] != self.end]
                cache.batch_select_indices(going_on)
            report(count - len(running))
            if not running:
                break
            logits = self.network(chosen[going_on, None], cache=cache).logits[:, -1]
        return rows


def _choose(logits: Any, draw: Any) -> Any:
    best, tokens = logits.topk(min(TOP_K, logits.shape[-1]))
    shares = best.float().softmax(-1)
    shares[shares.cumsum(-1) - shares >= TOP_P] = 0
    return tokens.gather(1, torch.multinomial(shares, 1, generator=draw))[:, 0]


def _has_bfloat16(device: Any) -> bool:
    """Tell whether bfloat16 runs natively. Where it is emulated, it is far slower than 32 bits."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # The public `torch.cpu.get_capabilities` is newer than the oldest PyTorch that we allow.
    return bool(torch.cpu._is_avx512_bf16_supported())


def _use_quick_kernels(network: Any, device: Any) -> None:
    """Swap in quicker kernels for the same arithmetic.

    GPT-2 spells its activation out, and fused attention is for GPUs.
    """
    for layer in list(network.modules()):
        for name, part in layer.named_children():
            if isinstance(part, NewGELUActivation):
                setattr(layer, name, torch.nn.GELU("tanh"))
    if device.type == "cpu":
        network.set_attn_implementation("eager")


def _load_pretrained(name: str, dtype: Any) -> tuple[Any, Any]:
    """Load the tokenizer and network, or refuse a model that would fail later or write noise.

    No code or pickle of the model's is run.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if not (is_folder(name) or HUB_NAME.fullmatch(name)):
        raise _unusable(name, "there is no such folder")
    try:
        network, found = transformers.AutoModelForCausalLM.from_pretrained(
            name,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,  # Refused below, with a clearer cause.
            output_loading_info=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # Each kind of damaged file has its own.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".: ")
        where = "transformers says: " if is_folder(name) else "it is no folder, and the hub says: "
        raise _unusable(name, where + cause) from error
    if fault := _fault(tokenizer, network, found):
        raise _unusable(name, fault)
    return tokenizer, network


def _fault(tokenizer: Any, network: Any, found: dict[str, Any]) -> str | None:
    if not _writes_token_by_token(network):
        return "it is no causal transformer"
    if found["missing_keys"] or found["mismatched_keys"]:
        return "some weights are missing or of the wrong size"
    if not tokenizer("tea", add_special_tokens=False)["input_ids"]:
        return "it has no tokenizer"
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        return "its tokenizer is another model's"
    return "its tokenizer has no end token" if tokenizer.eos_token_id is None else None


@torch.no_grad()
def _writes_token_by_token(network: Any) -> bool:
    """Tell whether it has an attention cache. BERT and Mamba load as causal models without one."""
    try:
        state = network(torch.tensor([[0]]), use_cache=True, logits_to_keep=1)
        state.cache.batch_repeat_interleave(2)
    except (AttributeError, TypeError):
        return False
    return True


def _unusable(name: str, cause: str) -> Refusal:
    return Refusal(
        f'The language model "{name}" can\'t be loaded ({cause}). Give the hub name or the folder '
        "of a causal model with safetensors weights, such as distilbert/distilgpt2."
    )
