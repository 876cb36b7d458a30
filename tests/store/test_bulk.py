import pytest
from django.db import connection, transaction

from auditor.store.bulk import Among, by_id, insert_new, pages_by_id
from auditor.store.models import StoredSpan
from auditor.store.spans import count_spans, reports_of
from tests.support.stored import query_plans

COLUMNS = {"key": "text", "home": "text", "is_log": "boolean", "body": "text"}


def insert(project_id, numbers):
    rows = [(f"k{number}", "h", False, "{}") for number in numbers]
    with transaction.atomic():
        return insert_new("store_span", {"project_id": project_id, "origin": None}, COLUMNS, rows)


@pytest.mark.parametrize("count", [0, 1, 63, 64, 255, 613])
def test_only_the_new_rows_are_named_whatever_the_size_of_the_batch(project, count):
    assert insert(project.id, range(0, count, 2)) == [f"k{number}" for number in range(0, count, 2)]
    assert set(insert(project.id, range(count))) == {f"k{number}" for number in range(1, count, 2)}
    assert (insert(project.id, range(count)), StoredSpan.objects.count()) == ([], count)


@pytest.mark.parametrize("odd", ['"], 1', "%s", "\\", "{a,b}", "NULL", "é😀", "1"])
def test_rows_are_found_among_any_values_by_their_index(project, odd):
    insert(project.id, range(3))
    own = StoredSpan.objects.filter(project=project)
    own.filter(key="k1").update(response_id=odd)
    rows = own.filter(Among("response_id", [odd, *map(str, range(2, 2000))]))
    assert [row.key for row in own.filter(Among("id", [rows.get().id]))] == ["k1"]
    assert not own.filter(Among("response_id", [])).exists()
    if connection.vendor == "sqlite":
        assert "spans_of_response (project_id=? AND response_id=?)" in rows.explain()


def test_a_projects_rows_are_walked_in_order_and_without_sorting_them_all(project):
    for owner, numbers in (project.id, range(9, 4, -1)), (project.id + 1, range(5)), (project.id, range(2)):
        insert(owner, numbers)
    rows = by_id(StoredSpan, project.id)
    pages = [[key for _, key in page] for page in pages_by_id(rows, "key", size=4)]
    assert pages == [["k9", "k8", "k7", "k6"], ["k5", "k0", "k1"]]
    if connection.vendor == "sqlite":
        assert "B-TREE" not in rows.filter(id__gt=1)[:4].explain()


def test_spans_are_counted_and_found_by_response_each_through_its_own_index(project):
    insert(project.id, range(3))
    StoredSpan.objects.filter(key="k1").update(is_log=True)
    assert count_spans(project.id) == 2
    with query_plans("store_span") as plans:
        count_spans(project.id)
        reports_of(project.id, ["absent"])
    assert "spans_of_project" in plans[0]
    assert "spans_of_response (project_id=? AND response_id=?)" in plans[1]
