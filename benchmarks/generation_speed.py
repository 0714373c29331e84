"""Fine-tuning and sampling beside transformers' own Trainer and `generate`, on the same work.

Run: python -m benchmarks.generation_speed MODEL    (the Trainer needs `pip install accelerate`)
MODEL is a folder from `scriptloom fine-tune`, so that its samples end as real ones do.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import torch
import transformers

from benchmarks.corpora import corpora_folder, descript
from benchmarks.markdown import section
from loomcore.messages.progress import no_progress
from prediction.formats.step_lists import Examples, by_scenario
from prediction.generator.fine_tuning import BATCH_SIZE, fine_tune
from prediction.generator.language_model import TOP_K, TOP_P, LanguageModel
from prediction.generator.prompts import FORMS
from prediction.generator.settings import DEFAULT_SAMPLES, Training

FORM = FORMS["sequence"]
PROMPT = FORM.begin("making ginger tea") + FORM.opener
SEQUENCES_A_SCENARIO = 4


def our_training(name: str, examples: Examples, scratch: Path) -> Callable[[], object]:
    model = LanguageModel(name, to_train=True)
    return lambda: fine_tune(model, examples, Training(name, epochs=1), scratch / "c", no_progress)


def peer_training(name: str, examples: Examples, scratch: Path) -> Callable[[], object]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = end = tokenizer.eos_token
    texts = [end + FORM.begin(x) + FORM.write(y) + end for x in examples for y in examples[x]]
    settings = transformers.TrainingArguments(
        scratch,
        num_train_epochs=1,
        per_device_train_batch_size=BATCH_SIZE,
        save_strategy="no",
        disable_tqdm=True,
        use_cpu=not torch.cuda.is_available(),
    )
    trainer = transformers.Trainer(
        transformers.AutoModelForCausalLM.from_pretrained(name),
        settings,
        transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False),
        [tokenizer(text) for text in texts],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer.train


def our_sampling(name: str) -> Callable[[], object]:
    model = LanguageModel(name)
    return lambda: model.sample(PROMPT, DEFAULT_SAMPLES, FORM.max_tokens, 0)


def peer_sampling(name: str) -> Callable[[], object]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    torch.manual_seed(0)
    return lambda: model.generate(
        **tokenizer(tokenizer.eos_token + PROMPT, return_tensors="pt"),
        do_sample=True,
        top_k=TOP_K,
        top_p=TOP_P,
        max_new_tokens=FORM.max_tokens,
        num_return_sequences=DEFAULT_SAMPLES,
    )


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def main(name: str) -> None:
    cases = descript(corpora_folder())
    examples = by_scenario(x for case in cases for x in case.sequences[:SEQUENCES_A_SCENARIO])
    with tempfile.TemporaryDirectory() as scratch:
        training = [
            seconds(x(name, examples, Path(scratch))) for x in (our_training, peer_training)
        ]
    sampling = [seconds(prepare(name)) for prepare in (our_sampling, peer_sampling)]
    rows = [
        [title, ours, theirs, theirs / ours]
        for title, (ours, theirs) in {
            f"Train on {sum(map(len, examples.values()))} sequences": training,
            f"Sample {DEFAULT_SAMPLES} sequences": sampling,
        }.items()
    ]
    method = "Seconds, without loading the model. The peer has its default settings."
    print(section("Generation", method, ["Work", "Ours", "transformers", "Ratio"], rows))


if __name__ == "__main__":
    main(sys.argv[1])
