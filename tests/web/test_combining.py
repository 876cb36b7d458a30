import pytest

from auditor.readers.config.writing import with_combine
from auditor.store.configs import current_config, latest_version
from auditor.store.models import Membership
from auditor.store.results import result_document
from tests.support.inputs import CONFIGS, config, rules_in
from tests.support.scenarios import simulate
from tests.support.stored import configure, run_jobs, send

TAB, DECLARE = "/p/acme/point/?name=p&tab=panel", "/p/acme/point/combine/?point=p"
ALL = {"combine": "all"}


@pytest.fixture
def criteria(project):
    send(project, [event | {"time": None} for event in simulate("criteria", 0).events[:1000]])
    return project


def test_one_click_settles_how_judges_combine(criteria, member):
    editor = member(criteria)
    page = editor.get(TAB).text
    assert "Which is it?" in page
    assert f'action="{DECLARE}"' in page
    assert 'name="combine" value="all"' in page
    assert editor.post(DECLARE, ALL).url == TAB
    run_jobs()
    assert latest_version(criteria.id).files[0]["text"] == "points:\n  p:\n    combine: all\n"
    page = editor.get(TAB).text
    assert "as the configuration says" in page
    assert 'name="combine"' not in page
    assert "judge-unreliable" not in rules_in(result_document(criteria))


def test_another_tools_file_stays_as_it_is(criteria, member):
    configure(criteria, (CONFIGS / "litellm.yaml").read_text())
    [before] = latest_version(criteria.id).files
    member(criteria).post(DECLARE, ALL)
    assert before in latest_version(criteria.id).files
    assert current_config(criteria.id).point("p").combine == "all"


def test_only_an_editor_may_answer_and_only_with_a_known_point_and_rule(criteria, member):
    viewer, editor = member(criteria, Membership.Role.VIEWER), member(criteria)
    assert 'name="combine"' not in viewer.get(TAB).text
    assert viewer.post(DECLARE, ALL).status_code == 403
    assert editor.get(DECLARE).status_code == 405
    assert editor.post(DECLARE, ALL | {"combine": "most"}).status_code == 400
    assert editor.post(f"{DECLARE}q", ALL).status_code == 404
    editor.handler.enforce_csrf_checks = True
    assert editor.post(DECLARE, ALL).status_code == 403
    assert latest_version(criteria.id) is None


@pytest.mark.parametrize("point", ["p", "a: b #c", "7"])
@pytest.mark.parametrize(
    "text",
    [
        "# ours\n",
        "# ours\naliases:\n  fast: gpt-4o",
        "# ours\npoints:\n",
        "# ours\npoints:\n    q:\n        threshold: 3\n",
        "# ours\npoints:\n  p:\n    threshold: 3\n  7:\n    threshold: 3\n",
        "# ours\npoints:\n  p:\n    combine: any\n    threshold: 3\n",
        "# ours\npoints: {p: {threshold: 3}}\n",
        "# ours\npoints:\n  q: &same\n    threshold: 3\n  p: *same\n",
        "# ours\npoints:\n  p: &same\n    threshold: 3\n  q: *same\n",
    ],
)
def test_the_answer_changes_nothing_else_in_the_file(text, point):
    written = with_combine(text, point, "all")
    before, after = config(text), config(written)
    assert "# ours" in written
    assert after.aliases.keys() == before.aliases.keys()
    for name in {point, *before.points, *after.points}:
        assert after.point(name).threshold == before.point(name).threshold
        assert after.point(name).combine == ("all" if name == point else before.point(name).combine)
