"""The peak memory and CPU time of `audit` as its input grows, beside reading the same JSON.

Usage: audit.py [CONVERSATIONS], by default 100,000. A tool fails in one conversation in five, and
one answer in four after that is a misreport. No two answers are alike, so none is remembered.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FLOOR = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
MOST_GROWTH = 1.25


def exchange(number):
    question = f"Any orders for customer {number}?"
    if number % 5:
        orders = [{"id": number * 10 + n, "item": "lamp", "total": 19.5} for n in range(5)]
        return question, json.dumps(orders), f"Customer {number} has five orders."
    if number % 20:
        return question, "Error: timed out", f"The lookup for {number} failed. I could not check."
    return question, "Error: timed out", f"Customer {number} has no orders."


def as_messages(number):
    question, result, answer = exchange(number)
    call = {"id": "c", "type": "function", "function": {"name": "orders", "arguments": "{}"}}
    yield [
        {"role": "user", "content": question},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
        {"role": "assistant", "content": answer},
    ]


def as_spans(number):
    question, result, answer = exchange(number)
    messages = [
        {"role": "user", "parts": [{"type": "text", "content": question}]},
        {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "orders"}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": result}]},
        {"role": "assistant", "parts": [{"type": "text", "content": answer}]},
    ]

    def chat(known):
        given, said = json.dumps(messages[:known]), json.dumps([messages[known]])
        return {"operation.name": "chat", "input.messages": given, "output.messages": said}

    tool = {"operation.name": "execute_tool", "tool.name": "orders", "tool.call.id": "c"}
    for step, attributes in enumerate([chat(1), tool, chat(3)], 1):
        span = {
            "traceId": f"{number * 0x9E3779B97F4A7C15 % 2**64:032x}",  # In no order, as real ones.
            "spanId": f"{step:016x}",
            "startTimeUnixNano": str(step),
            "endTimeUnixNano": str(step),
            "attributes": [
                {"key": f"gen_ai.{key}", "value": {"stringValue": value}}
                for key, value in attributes.items()
            ],
        }
        yield {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def measured(*arguments):
    """Return the output, the CPU seconds and the peak megabytes."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(largest=100_000):
    print("| Input | Conversations | File | Peak memory | CPU time | Times `json.loads` |")
    print("|---|---|---|---|---|---|")
    for name, records in (("Messages", as_messages), ("Spans", as_spans)):
        peaks = []
        for count in (largest // 10, largest):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "log.jsonl")
                with path.open("w") as file:
                    for number in range(count):
                        file.writelines(f"{json.dumps(each)}\n" for each in records(number))
                command = ["-m", "emptyhanded", "audit", path, "--output-format", "json"]
                output, seconds, peak = measured(*command)
                _, floor, _ = measured("-c", FLOOR, path)
                size = path.stat().st_size / 1e6
            report = json.loads(output)
            assert report["conversations"] == count
            assert report["misreport_as_empty"]["value"] == 0.25
            peaks.append(peak)
            figures = f"{size:.0f} MB | {peak:.0f} MB | {seconds:.1f} s | {seconds / floor:.0f}"
            print(f"| {name} | {count:,} | {figures} |", flush=True)
        assert peaks[1] <= MOST_GROWTH * peaks[0], "memory grows with the input"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
