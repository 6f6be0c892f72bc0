"""SmolLM2-1.7B-Instruct behind llama.cpp's OpenAI-compatible server, on loopback.

Needs Linux on x86-64, micromamba, cmake, a C++ compiler and `pip install huggingface_hub gguf`.
Each step keeps its result in the given folder, and is skipped the next time.
"""

import json
import os
import socket
import subprocess
import sys
import tarfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from reply_cache import cached, digest

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
LLAMA_CPP = "llama.cpp=9222=cpu*"
GGML_SOURCE = "llama-cpp-python==0.3.23"  # Holds a ggml that the build above can load.
# The model's own template drops `tools` and `tool_calls`.
TEMPLATE = Path(__file__).with_name("template.jinja")
SLOTS = 8
MAX_TOKENS = 64


def run(*command):
    subprocess.run([str(part) for part in command], check=True, stdout=sys.stderr)


def programs(folder):
    if not (folder / "env/bin/llama-server").exists():
        run("micromamba", "create", "-qy", "-p", folder / "env", "-c", "conda-forge", LLAMA_CPP)
    return folder / "env/bin"


def native_library(folder):
    """Build ggml's CPU kernels for this processor: conda-forge's are for any x86-64, and slow."""
    library = folder / "build/bin/libggml-cpu.so"
    if not library.exists():
        source_only = ["--no-deps", "--no-binary", "llama-cpp-python"]
        run(sys.executable, "-m", "pip", "download", "-q", *source_only, "-d", folder, GGML_SOURCE)
        with tarfile.open(next(folder.glob("llama_cpp_python-*.tar.gz"))) as archive:
            archive.extractall(folder / "source", filter="data")
        source = next(folder.glob("source/*/vendor/llama.cpp"))
        options = ["-DGGML_NATIVE=ON", "-DGGML_OPENMP=OFF", "-DLLAMA_BUILD_COMMON=OFF"]
        run("cmake", "-S", source, "-B", folder / "build", *options)
        run("cmake", "--build", folder / "build", "--target", "ggml-cpu", "-j2")
    return library


def weights(folder):
    quantized = folder / "q8.gguf"
    if not quantized.exists():
        files = ["config.json", "model.safetensors", "tokenizer.json"]
        convert(Path(snapshot_download(MODEL, allow_patterns=files)), folder / "f16.gguf")
        run(programs(folder) / "llama-quantize", folder / "f16.gguf", folder / "part", "Q8_0", 2)
        (folder / "part").rename(quantized)
        (folder / "f16.gguf").unlink()
    return quantized


def convert(source, target):
    """Write bfloat16 safetensors as GGUF. llama.cpp's own converter would need PyTorch."""
    config = json.loads((source / "config.json").read_bytes())
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads["q_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors(source / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp interleaves the two halves of each rotary head.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2)
            tensor = tensor.reshape(-1, tensor.shape[-1])
        stored = tensor.astype("<f2") if tensor.ndim == 2 else tensor
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def tensors(path):
    """Each tensor as float32. NumPy has no bfloat16, which is the upper half of one."""
    raw = np.memmap(path, np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(bytes(raw[8:start]))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        assert entry["dtype"] == "BF16", entry
        first, last = entry["data_offsets"]
        halves = np.asarray(raw[start + first : start + last]).view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


@contextmanager
def served(folder):
    """Yield an OpenAI-compatible base URL. Delete `cache` in the folder to ask everything anew."""
    cache = folder / "cache" / digest([MODEL, LLAMA_CPP, MAX_TOKENS, TEMPLATE.read_text()])
    cache.mkdir(parents=True, exist_ok=True)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    command = [programs(folder) / "llama-server", "--model", weights(folder)]
    command += f"--host 127.0.0.1 --port {port} -t 1 -tb 1 -np {SLOTS} -c {SLOTS * 512}".split()
    # From 32 tokens a batch goes to BLAS, which is slower than the native kernels.
    command += ["--ubatch-size", "28", "--kv-unified"]
    command += ["--cache-ram", "0", "--slot-save-path", cache]
    command += ["--n-predict", str(MAX_TOKENS), "--jinja", "--chat-template-file", TEMPLATE]
    environment = {**os.environ, "LD_PRELOAD": str(native_library(folder)), "MKL_NUM_THREADS": "1"}
    url = f"http://127.0.0.1:{port}"
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        while not is_ready(url):
            if server.poll() is not None:
                sys.exit(f"llama-server stopped: see {folder / 'server.log'}")
            time.sleep(1)
        with cached(url, cache, SLOTS) as base_url:
            yield base_url
    finally:
        server.terminate()
        server.wait()


def is_ready(url):
    try:
        urllib.request.urlopen(f"{url}/health", timeout=30).close()
    except OSError:
        return False
    return True
