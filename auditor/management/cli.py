"""The entry point of `auditor` and `manage.py`."""

import argparse
import os
import sys
from importlib import import_module

from auditor import __version__
from auditor.tuning import tune_process

STANDALONE = ("audit", "identify", "verify")
USAGE = """\
Byzantine Auditor audits the places where a language model decides.

usage: auditor COMMAND [options]

  serve     Run the dashboard and its workers
  audit     Audit files, with no server or database
  identify  Tell which model a name stands for
  load      Store files in a project
  report    Make and export a project's report
  verify    Check that a report is as it was written
  keys      Create, list and revoke API keys
  signin    Print a one-time sign-in link
  backup    Copy the embedded store to a file, while it is in use
  restore   Bring a backup back, or move it to PostgreSQL
  rekey     Encrypt the channels' secrets under a new secret key
  web, worker, beat
            Run one part of `serve`, to scale out

`auditor COMMAND --help` gives a command's options. Django's own commands work too.
"""


def main() -> None:
    tune_process()
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    try:
        if name in ("-h", "--help") or sys.argv[1:] == ["help"]:
            print(USAGE, end="")
        elif name == "--version":
            print(__version__)
        elif name in STANDALONE:
            command = import_module(f"auditor.management.standalone.{name}")
            parser = argparse.ArgumentParser(f"auditor {name}", description=command.__doc__)
            command.add_arguments(parser)
            sys.exit(command.run(parser.parse_intermixed_args(sys.argv[2:])))
        else:
            os.environ["DJANGO_SETTINGS_MODULE"] = "auditor.settings"
            from django.core.management import execute_from_command_line

            execute_from_command_line(["auditor", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python must not try to flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
