"""Formats the records of a sweep as text."""

from collections import defaultdict

import numpy as np

from tests.benchmarks.harness import print_table

PEER_TIMEOUT_FACTOR = 3  # a peer's timeout, as a multiple of our time


def format_seconds(record):
    value = record["seconds"]
    return "over " * ("fault" in record) + (f"{value:.2g}" if value < 10 else f"{value:.0f}")


def compute_speedup(record):
    """Return the fastest peer's time divided by ours."""
    return record["peer"] / record["seconds"]


def format_record(record):
    if "seconds" not in record:
        return record["fault"]
    parts = [f"{format_seconds(record)} s"]
    parts += [f"{record['bytes'] / 1e6:.0f} MB"] if "bytes" in record else []
    if "peer" in record:
        parts.append(
            f"speedup {compute_speedup(record):.2f}"
            if np.isfinite(compute_speedup(record))
            else "no peer finished"
        )
    parts += ["unconverged"] if record.get("unconverged") else []
    parts += [f"signal latency {record['latency']:.1f} s"] if record["latency"] > 1 else []
    return ", ".join(parts)


def print_summary(records):
    """Print one table per node count, using the last record of each case."""
    latest_records = {(r["nodes"], r["function"], r["family"], r["form"]): r for r in records}
    records_by_size = defaultdict(lambda: defaultdict(list))
    for record in latest_records.values():
        records_by_size[record["nodes"]][record["function"]].append(record)
    header = ["function", "median, s", "slowest, s", "peak MB", "min speedup", "faults"]
    for node_count, functions in sorted(records_by_size.items()):
        print(f"## {node_count:,} nodes")
        print_table(
            header,
            (
                [name, *_summarize_records(function_records)]
                for name, function_records in functions.items()
            ),
        )
    max_latency_record = max(latest_records.values(), key=lambda record: record["latency"])
    print(f"{len(latest_records):,} cases; maximum signal latency: {max_latency_record}")


def _summarize_records(records):
    timed_records = [record for record in records if "seconds" in record]
    faults = defaultdict(set)
    for record in records:
        if fault := record.get("fault") or "unconverged" * record["unconverged"]:
            faults[fault].add(record["family"])
    fault_summary = "; ".join(
        f"{fault}: {', '.join(sorted(names)) if len(names) < 5 else f'{len(names)} families'}"
        for fault, names in faults.items()
    )
    if not timed_records:
        return "", "", "", "", fault_summary
    timed_records.sort(key=lambda record: record["seconds"])
    peak_megabytes = max(
        (f"{r['bytes'] / 1e6:.0f}" for r in timed_records if "bytes" in r), key=int, default=""
    )
    speedup_text = ""
    if compared_records := [r for r in timed_records if "peer" in r and "fault" not in r]:
        min_speedup_record = min(compared_records, key=compute_speedup)
        speedup_text = f"{compute_speedup(min_speedup_record):.2g} ({min_speedup_record['family']})"
        speedup_text = (
            speedup_text
            if compute_speedup(min_speedup_record) <= PEER_TIMEOUT_FACTOR
            else f"over {PEER_TIMEOUT_FACTOR}"
        )
    slowest = f"{format_seconds(timed_records[-1])} ({timed_records[-1]['family']})"
    return (
        format_seconds(timed_records[len(timed_records) // 2]),
        slowest,
        peak_megabytes,
        speedup_text,
        fault_summary,
    )
