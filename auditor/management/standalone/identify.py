"""Tell which model and family each name stands for."""

import argparse
import json

from auditor.core.identity import identify
from auditor.core.plain import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    found = [identify(name) for name in options.names]
    if options.format == "json":
        print(
            json.dumps(
                [{"name": one.name, "model": one.model, "family": one.family} for one in found], indent=2
            )
        )
        return 0
    rows = [("NAME", "MODEL", "FAMILY")]
    rows += [(printable(one.name), one.model or "unknown", one.family or "unknown") for one in found]
    names, models = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, model, family in rows:
        print(f"{name:<{names}}  {model:<{models}}  {family}")
    return 0
