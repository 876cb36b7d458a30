import argparse
from functools import partial
from typing import Any

from django.core.management import CommandError

from auditor.management.base import StoreCommand, add_project_argument, existing_project
from auditor.management.inputs import say
from auditor.management.outputs import add_output_arguments, write_output
from auditor.reports.stored.archive import file_of, make, request_report
from auditor.reports.stored.scope import ScopeError, read_scope
from auditor.store.models import Project, Report


class Command(StoreCommand):
    help = "Make a project's next report and export it, or export an earlier one. It needs no worker."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_project_argument(parser)
        add_output_arguments(parser, default="text")
        parser.add_argument("--point", action="append", default=[], help="only this point; may be repeated")
        parser.add_argument(
            "--from", dest="start", metavar="TIME", help="a date or a time; UTC unless it says"
        )
        parser.add_argument("--to", dest="end", metavar="TIME", help="a date includes that whole day")
        parser.add_argument("--number", type=int, help="export this earlier report, and make none")

    def handle(self, **given: Any) -> None:
        options = argparse.Namespace(**given)
        project = existing_project(options.project)
        report = _new(project, options) if options.number is None else _earlier(project, options)
        if report.state != Report.State.READY:
            raise CommandError(f"Report {report.number} is not ready. {report.status}", returncode=2)
        say(f"Report {report.number} of {project.name}, content SHA-256 {report.sha256}")
        if not write_output(partial(file_of, report), options):
            raise CommandError(f"The report is kept. Export it with --number {report.number}.", returncode=2)


def _new(project: Project, options: argparse.Namespace) -> Report:
    try:
        scope = read_scope(project, options.point, options.start, options.end, excerpts=options.excerpts)
    except ScopeError as error:
        raise CommandError(str(error), returncode=2) from None
    report = request_report(project, scope, "the command line", by_worker=False)
    make(report)
    return report


def _earlier(project: Project, options: argparse.Namespace) -> Report:
    if options.point or options.start or options.end or options.excerpts:
        raise CommandError(
            "A report never changes, so --number takes no points, range or excerpts.", returncode=2
        )
    report = project.reports.filter(number=options.number).first()
    if report is None:
        raise CommandError(f"{project.name} has no report {options.number}.", returncode=2)
    return report
