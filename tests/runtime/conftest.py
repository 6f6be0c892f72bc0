import pytest

import emptyhanded


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    monkeypatch.delenv("EMPTYHANDED_STRICT", raising=False)
    yield
    emptyhanded.set_wording(None)
