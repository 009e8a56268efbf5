"""Time and peak memory of every public function on worst-case inputs, versus other libraries.

    python -m tests.benchmarks.sweep LOG [NODES ...] [--only ...] [--families ...] [--forms ...]

Each case is printed, and appended to LOG as a line of JSON. With no NODES, LOG is summarized.
"""

import argparse
import contextlib
import gc
import json
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.sweep.cases import GRAPH_CASES, VECTOR_CASES
from tests.benchmarks.sweep.families import GRAPH_FAMILIES, INPUT_FORMATS, VECTOR_FAMILIES
from tests.benchmarks.sweep.probe import measure_in_fork
from tests.benchmarks.sweep.summary import PEER_TIMEOUT_FACTOR, format_record, print_summary

_MAX_DENSE_NODES = 20_000


def measure_case(case, input_data, options):
    def prepare_call(function, input_data):
        arguments = case.make_arguments(input_data)
        if arguments is None:
            raise NotImplementedError
        return partial(function, *arguments)

    record = measure_in_fork(
        partial(prepare_call, case.function), input_data, options.limit, case.repeatable
    )
    if record.get("fault") in (None, "stopped") and case.peers and not options.no_peers:
        # Stop a peer once it has taken PEER_TIMEOUT_FACTOR times as long as our call.
        peer_timeout = min(PEER_TIMEOUT_FACTOR * record["seconds"], options.limit) + 0.5
        peer_records = (
            measure_in_fork(partial(prepare_call, peer), input_data, peer_timeout)
            for peer in case.peers
        )
        peer_seconds = [
            np.inf if "fault" in peer_record else peer_record["seconds"]
            for peer_record in peer_records
        ]
        record["peer"] = min(peer_seconds)
    return record


def run_sweep(cases, families, formats, warm_up_inputs, options):
    cases = {name: case for name, case in cases.items() if name in (options.only or cases)}
    selected_families = [name for name in families if name in (options.families or families)]
    # Load the kernels once, before forking. Skip the cases that call scikit-learn, because its
    # OpenMP threads would deadlock a forked child.
    for name, case in cases.items() if selected_families else ():
        for input_data in warm_up_inputs if name not in ("from_vectors", "GraphEmbedding") else ():
            with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
                case.function(*case.make_arguments(input_data))
    for node_count in options.nodes if cases else ():
        for family in selected_families:
            generated_input = families[family](node_count)
            for form, convert in formats.items():
                if form == "dense" and node_count > _MAX_DENSE_NODES:
                    continue
                input_data = convert(generated_input)
                gc.collect()
                for name, case in cases.items():
                    record = measure_case(case, input_data, options)
                    if record.get("fault") != "NotImplementedError":
                        print(
                            f"{node_count} | {family} | {form} | {name} | {format_record(record)}",
                            flush=True,
                        )
                        key = {
                            "nodes": node_count,
                            "family": family,
                            "form": form,
                            "function": name,
                        }
                        with options.log.open("a") as log:
                            print(json.dumps(key | record), file=log)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("log", type=Path)
    parser.add_argument("nodes", type=int, nargs="*")
    parser.add_argument("--only", nargs="*")
    parser.add_argument("--families", nargs="*")
    parser.add_argument("--forms", nargs="*", choices=INPUT_FORMATS, default=list(INPUT_FORMATS))
    parser.add_argument("--limit", type=float, default=20, help="timeout per call, in seconds")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    if options.nodes:
        warm_up_inputs = [
            GRAPH_FAMILIES["expander"](30),
            GRAPH_FAMILIES["tree"](210),
            GRAPH_FAMILIES["nine orders"](210),
        ]
        run_sweep(
            GRAPH_CASES,
            GRAPH_FAMILIES,
            {name: INPUT_FORMATS[name] for name in options.forms},
            warm_up_inputs,
            options,
        )
        warm_up_inputs = [
            VECTOR_FAMILIES["heavy tails"](60),
            VECTOR_FAMILIES["lattice"](500),
            VECTOR_FAMILIES["20-D noise"](60),
        ]
        run_sweep(VECTOR_CASES, VECTOR_FAMILIES, {"vectors": np.asarray}, warm_up_inputs, options)
    else:
        print_summary([json.loads(line) for line in options.log.read_text().splitlines()])
