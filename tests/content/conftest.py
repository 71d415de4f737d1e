import pytest

from helpers.report import seed_everything


@pytest.fixture(autouse=True)
def seeded():
    seed_everything()
