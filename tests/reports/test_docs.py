import json
import re

from auditor.reports.reference import reference
from tests.support.inputs import audited, rules_in
from tests.support.manual import ROOT, blocks

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_the_rule_reference_is_current():
    assert (ROOT / "docs/rules.md").read_text() == reference(), "run `make docs`"


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):]+)\)", page.read_text())]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), (page, link)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                page,
                link,
            )


def test_no_command_needs_an_activated_environment():
    commands = "".join(block for page in PAGES for block in blocks(page, "sh"))
    assert ".venv/bin/auditor" in commands
    bare = r"(?:^(?:\w+=\S+ )*|\$\()(?:auditor|pip|python|pytest) .*"
    assert re.findall(bare, commands, re.MULTILINE) == []


def test_the_first_examples_do_what_the_manual_says():
    lines = re.findall(r'^\{"kind".*\}', (ROOT / "docs/connect.md").read_text(), re.MULTILINE)[:2]
    assert rules_in(audited(map(json.loads, lines))) == ["shared-model"]
    config = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/configure.md").read_text(), re.DOTALL)[1]
    assert rules_in(audited((), config)) == []
