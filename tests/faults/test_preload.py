"""The preload and its control channel, with a child that has nothing of ours installed."""

import json
import os
import socket
import subprocess
import sys

import pytest

from emptyhanded.faults.preload.channel import Channel

ENTRY = """
from emptyhanded.faults import inject

def start(link):
    print(link.ask("double", number=21))
"""


@pytest.fixture
def bare_python(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    return tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"


def test_a_child_with_nothing_installed_runs_the_entry_and_keeps_its_own_sitecustomize(
    bare_python, tmp_path
):
    (tmp_path / "entry.py").write_text(ENTRY)
    (tmp_path / "sitecustomize.py").write_text("print('its own')")
    with Channel(double=lambda message: [message["label"], message["number"] * 2]) as channel:
        base = os.environ | {"PYTHONPATH": str(tmp_path)}
        environment = channel.environment(base, label="a", entry="entry:start")
        program = "import importlib.util as u; print(u.find_spec('pydantic'))"
        printed = subprocess.check_output([bare_python, "-c", program], env=environment, text=True)
    assert printed.splitlines() == ["['a', 42]", "its own", "None"]


def test_a_connection_without_the_token_gets_no_answer():
    asked = []
    channel = Channel(double=asked.append)
    with channel, socket.create_connection(("127.0.0.1", channel.port)) as stranger:
        stranger.sendall(b"0" * 64 + b"\n" + json.dumps({"kind": "double"}).encode() + b"\n")
        assert stranger.recv(100) == b""
    assert not asked
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", channel.port))
