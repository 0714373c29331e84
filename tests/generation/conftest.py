import pytest

from loomcore.language.encoder import RememberingEncoder, load_encoder
from tests.generation.tiny_model import sample_examples, write_tiny_model


@pytest.fixture(scope="session")
def encoder():
    return RememberingEncoder(load_encoder())


@pytest.fixture(scope="session")
def examples():
    return sample_examples()


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    import torch

    torch.set_num_threads(1)  # The tests run side by side.
    return write_tiny_model(tmp_path_factory.mktemp("models") / "tiny")
