"""A GPT-2 of two small layers with random weights, and a tokenizer for the bundled sample."""

from acquisition.formats.reading import read_corpus
from prediction.formats.step_lists import by_scenario
from prediction.generator.prompts import FORMS
from tests.support.data import SAMPLE

LEARNING_RATE = 0.01


def sample_examples():
    return by_scenario(read_corpus([SAMPLE]).sequences)


def write_tiny_model(folder):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    form, pieces, end = FORMS["sequence"], ByteLevelBPETokenizer(), "<|endoftext|>"
    texts = [form.begin(x) + form.write(y) for x, some in sample_examples().items() for y in some]
    pieces.train_from_iterator(texts, 900, special_tokens=[end], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token=end)
    torch.manual_seed(0)
    sizes = {"n_embd": 64, "n_layer": 2, "n_head": 2, "n_positions": 512}
    config = GPT2Config(
        vocab_size=len(tokenizer), bos_token_id=0, eos_token_id=0, initializer_range=0.1, **sizes
    )
    GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
