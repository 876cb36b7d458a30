"""The seven questions that users come with, asked of public data from the overview of a new project."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.shared_data import public_data
from tests.support.inputs import CONFIGS, event
from tests.support.reports import pdf_pages


def twin_arms():
    for case in range(40):
        for arm in "control", "changed":
            run = {
                "point": "lab",
                "trace": f"{arm}-{case}",
                "experiment": "memory",
                "arm": arm,
                "case": f"c{case}",
            }
            yield event("output", "writer", "gpt-4o", prompt_hash=f"h{case}", **run)
            yield event("verdict", "tests", "none", verdict="pass" if case % 3 else "fail", **run)


@pytest.fixture(scope="module")
def loaded(demo):
    files = [
        public_data(name) for name in ("llmbar/six-models.csv", "aider/events.jsonl", "taubench/events.jsonl")
    ]
    arms = "\n".join(map(json.dumps, twin_arms()))
    demo.run("load", *files, CONFIGS / "platform.yaml", "-", "--project", "real", input=arms, check=True)
    demo.api("real").audit()
    return demo


@pytest.fixture
def overview(loaded, page):
    loaded.open(page, "real")
    return page


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    return page.get_by_role("main")


def test_where_a_model_checks_its_own_work_and_which_line_ends_that(overview):
    main = follow(overview, "Judge and repairer share a model key")
    expect(main).to_contain_text("What to change.")
    expect(main.locator(".path").first).to_contain_text(re.compile(r"platform\.yaml:\d+"))
    expect(follow(overview, "Open the editor").locator("textarea")).to_be_visible()


def test_what_the_panel_is_worth_and_which_judges_to_keep(overview):
    main = follow(overview, "Effective votes of 6: 2.12")
    expect(main).to_contain_text("Your 6 judges are worth 2.1 independent votes.")
    expect(
        main.locator("section", has=overview.get_by_role("heading", name="What should I change?"))
    ).to_contain_text("gpt-4")


def test_whether_repair_loops_converge_and_when_attempts_stop_paying(overview):
    main = follow(overview, "Loops that never pass")
    expect(main).to_contain_text("61 of 587 repair loops converged.")
    expect(main).to_contain_text("Repairs spent past it")
    expect(follow(overview, "stalled: no fewer defects").locator(".story").first).to_contain_text("repair")


def test_whether_the_watchdog_is_right_and_safe_when_it_fails(loaded, overview):
    # No public data set has a watchdog's verdicts, so this one is asked of the simulated demo.
    overview.goto(f"{loaded.url}/p/demo-simulated/")
    main = follow(overview, "False renewals")
    expect(main).to_contain_text(re.compile(r"It renewed \d+ of \d+ stuck runs"))
    expect(main).to_contain_text(re.compile(r"[1-9]\d* from its fail-safe default"))


def test_whether_the_arms_of_an_experiment_differed(overview):
    expect(follow(overview, "Experiments: 1")).to_contain_text("the arms do not differ")


def test_what_happened_in_the_one_run_that_looped(overview):
    follow(overview, "Looping runs: 1")
    expect(follow(overview, "t09-r2").get_by_role("heading", level=1)).to_have_text("t09-r2")


def test_what_to_hand_to_a_reviewer(overview):
    follow(overview, "Reports")
    overview.get_by_role("button", name="Make a report").click()
    with overview.expect_download(timeout=90_000) as download:
        overview.get_by_label("Report 1 as PDF").click(timeout=90_000)
    assert "worth 2.1 independent votes" in " ".join(
        " ".join(pdf_pages(download.value.path().read_bytes())).split()
    )


def test_what_a_smaller_budget_would_save_and_lose(overview, loaded):
    overview.goto(f"{loaded.url}/p/real/point/?name=aider&tab=repair")
    card = overview.locator("section", has_text="Choose the budget")
    expect(card).to_contain_text(
        "Stopping at the first repeat would have saved 431 of 1,349 repairs, and lost 6 of 61"
    )
    card.get_by_role("combobox").select_option(label="after 1 repair")
    expect(card).to_contain_text(re.compile("Stopping after 1 repair would have saved .* and lost 20 of 61"))
    overview.reload()
    expect(card.get_by_role("combobox")).to_have_value("1")
    overview.goto(f"{overview.url}&budget=nonsense")
    expect(card.get_by_role("combobox")).to_have_value("repeat")
