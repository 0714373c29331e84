"""Fine-tuning a language model on sequences, with a checkpoint to go on from."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from loomcore.files.writing import replacing
from loomcore.language.words import plain
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Place, Refusal
from prediction.formats.step_lists import Examples
from prediction.generator.language_model import LanguageModel, within_gpu_memory
from prediction.generator.prompts import prompt_form
from prediction.generator.settings import Training

IGNORED = -100
OPTIMIZER_PARTS = ("step", "exp_avg", "exp_avg_sq")
BATCH_SIZE = 8
WARM_UP_UPDATES = 10
CHECKPOINT_SECONDS = 120


class TokenizedSequence(NamedTuple):
    ids: list[int]
    given: int
    """How many of the tokens are the prompt, which isn't learned."""


class WeightUpdater:
    """Updates a language model's weights, and saves and restores the checkpoint of the updates.

    Word vectors stay as they are, so that the words of unseen scenarios keep their meaning.
    """

    def __init__(self, model: LanguageModel) -> None:
        # Without dropout, nothing is random, so a checkpoint needs no generator's state.
        self._model, network = model, model.network.eval()
        for layer in (network.get_input_embeddings(), network.get_output_embeddings()):
            layer.requires_grad_(False)
        self._weights = {name: x for name, x in network.named_parameters() if x.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), fused=True)

    @property
    def updates(self) -> int:
        return int(next(iter(self._optimizer.state.values()), {"step": 0})["step"])

    def learn(self, batch: Sequence[TokenizedSequence], rate: float, usual_tokens: float) -> float:
        """Make one update, and return the loss a token. A token counts the same in any batch."""
        total = self._loss(batch)
        self._optimizer.zero_grad()
        (total / usual_tokens).backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        return float(total.detach()) / sum(len(one.ids) - one.given for one in batch)

    def _loss(self, batch: Sequence[TokenizedSequence]) -> Any:
        # Padding comes last, where no real token looks, so it needs no mask.
        length, given = max(len(x.ids) for x in batch), min(x.given for x in batch)
        ids = [x.ids + [self._model.end] * (length - len(x.ids)) for x in batch]
        wanted = [[IGNORED] * x.given + x.ids[x.given :] for x in batch]
        labels = [(row + [IGNORED] * length)[given:length] for row in wanted]
        device = self._model.device
        with torch.autocast(device.type, torch.bfloat16, enabled=self._model.has_bfloat16):
            inputs = torch.tensor(ids, device=device)[:, :-1]
            state = self._model.network(inputs, logits_to_keep=length - given, use_cache=False)
        targets = torch.tensor(labels, device=device).flatten()
        losses = torch.nn.functional.cross_entropy(
            state.logits.flatten(0, 1), targets, ignore_index=IGNORED, reduction="none"
        )
        return losses.float().sum()

    def save(self, path: Path) -> None:
        tensors = {
            f"{name}:{part}": value.detach()
            for name, weight in self._weights.items()
            for part, value in (self._optimizer.state[weight] | {"weight": weight}).items()
        }
        with replacing(path) as draft:
            save_file(tensors, draft)

    def restore(self, path: Path) -> None:
        try:
            tensors = load_file(path)  # On the CPU, so that a GPU never holds it twice.
            for name, weight in self._weights.items():
                weight.data.copy_(tensors[f"{name}:weight"])
                self._optimizer.state[weight] = {
                    part: tensors[f"{name}:{part}"].to(weight.device, copy=True)
                    for part in OPTIMIZER_PARTS
                }
        except torch.OutOfMemoryError:  # A RuntimeError too, and no fault of the file.
            raise
        except (SafetensorError, KeyError, RuntimeError) as error:
            message = f"The checkpoint is damaged ({error}). Delete it to start again."
            raise Place(str(path)).refusal(message) from error


@within_gpu_memory()
def fine_tune(
    model: LanguageModel, examples: Examples, how: Training, checkpoint: Path, progress: Progress
) -> None:
    """Fine-tune the model, going on from `checkpoint` if it exists, as if there was no break."""
    batches = _batches(_tokenize(model, examples, how), how)
    updater = WeightUpdater(model)
    if checkpoint.exists():
        updater.restore(checkpoint)
    usual_tokens = sum(len(x.ids) - x.given for batch in batches for x in batch) / len(batches)
    saved_at = monotonic()
    try:
        for done in range(updater.updates, len(batches)):
            pace = min((done + 1) / WARM_UP_UPDATES, 1 - done / len(batches))
            loss = updater.learn(batches[done], how.learning_rate * pace, usual_tokens)
            if not math.isfinite(loss):
                raise Refusal("The loss is no longer a number. Choose a lower learning rate.")
            if monotonic() - saved_at > CHECKPOINT_SECONDS:
                updater.save(checkpoint)
                saved_at = monotonic()
            stage = f"Fine-tuning: batch {done + 1} of {len(batches)}, loss {loss:.2f}"
            progress((done + 1) / len(batches), stage)
    except BaseException:  # Ctrl-C and a cancelled job too.
        if updater.updates:
            updater.save(checkpoint)
        raise


def _tokenize(model: LanguageModel, examples: Examples, how: Training) -> list[TokenizedSequence]:
    form, tokenized = prompt_form(how.form), []
    for scenario, sequences in sorted(examples.items()):
        beginning = form.begin(scenario)
        given = len(model.prompt_ids(beginning + form.opener))
        room = model.room_after(beginning + form.opener, form.max_tokens)
        for steps in sorted(sequences):
            ids = model.prompt_ids(beginning + form.write([plain(step) for step in steps]))
            tokenized.append(TokenizedSequence([*ids, model.end][: given + room], given))
    return tokenized


def _batches(
    tokenized: Sequence[TokenizedSequence], how: Training
) -> list[list[TokenizedSequence]]:
    """Draw the batches of all epochs. Each holds similar lengths, so that little is padding."""
    draw = random.Random(how.seed)
    left, batches = how.sequences_to_see(len(tokenized)), []
    while left:
        drawn = sorted(draw.sample(tokenized, min(left, len(tokenized))), key=lambda x: len(x.ids))
        epoch = [drawn[start : start + BATCH_SIZE] for start in range(0, len(drawn), BATCH_SIZE)]
        batches += draw.sample(epoch, len(epoch))
        left -= len(drawn)
    return batches
