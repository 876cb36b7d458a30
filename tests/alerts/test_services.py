import json

import pytest
from requests.adapters import HTTPAdapter

from auditor.alerts import outbox
from auditor.alerts.channels import KINDS
from auditor.store.models import Delivery
from tests.alerts.test_lifecycle import act, judge_on
from tests.support.inputs import shared_pair
from tests.support.stored import run_jobs, send
from tests.support.vendors import DISCORD, KEY, SLACK, TEAMS, Vendors, parts

CONNECTOR = "https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/c/d"


@pytest.fixture(autouse=True)
def vendors(monkeypatch):
    """Every request goes to the stand-in, whatever its address."""
    transmit = HTTPAdapter.send
    with Vendors() as vendors:

        def rerouted(_, request, **options):
            request.url = vendors.reroute(request.url)
            return transmit(HTTPAdapter(), request, **options | {"proxies": {}})

        monkeypatch.setattr(HTTPAdapter, "send", rerouted)
        yield vendors


@pytest.fixture
def admin(project, member):
    return member(project)


def add(admin, target, kind="chat"):
    fields = {"name": "On call", "target": target, "min_severity": "high"}
    return admin.post(f"/p/acme/settings/alerts/new/?kind={kind}", fields)


def burst(project, count):
    send(project, [one for n in range(count) for one in shared_pair(point=f"p{n}", trace=f"t{n}")])


@pytest.mark.parametrize("target", [SLACK, SLACK + "?blocks=yes", DISCORD, TEAMS])
def test_a_burst_fits_and_links_to_five_findings(project, admin, vendors, target):
    add(admin, target)
    burst(project, 7)
    (said,) = map(json.dumps, vendors.accepted)
    assert sum(f"/findings/{one.key}/" in said for one in project.findings.all()) == 5
    assert "And 2 more" in said
    assert "What to change" in said


@pytest.mark.parametrize("filler", ["x", "😀", "&", "\u202e", "@"])
def test_the_longest_names_fit_every_service_with_their_link(project, admin, vendors, filler):
    for target in SLACK + "?blocks=yes", DISCORD + "?ping=@everyone", TEAMS, KEY:
        add(admin, target)
    burst(project, 1)
    for delivery in Delivery.objects.all():
        data, long = delivery.payload["data"], filler * 5000
        (news,) = data["findings"]
        news |= {"point": long, "summary": long, "remedy": long, "components": [long] * 500}
        data |= {"project": filler * 100, "findings": [news | {"id": str(n)} for n in range(6)]}
        vendors.accepted.clear()
        delivery.taken = []
        KINDS["pagerduty" if delivery.channel.target == KEY else "chat"].send(delivery.channel, delivery)
        assert news["url"] in json.dumps(vendors.accepted)


@pytest.mark.parametrize("target", [SLACK, DISCORD, TEAMS, KEY])
@pytest.mark.parametrize(("status", "state"), [(400, "failed"), (503, "pending")])
def test_a_400_fails_at_once_and_holds_nothing_up(project, admin, vendors, caplog, target, status, state):
    add(admin, target)
    vendors.answers = [(status, {})]
    send(project, shared_pair())
    send(project, judge_on("claude-opus-4-5"))
    first = Delivery.objects.order_by("id").first()
    assert (first.state, f"answered {status}" in first.error) == (state, True)
    assert len(vendors.accepted) == (state == "failed")
    assert target[-12:] not in caplog.text + first.error


@pytest.mark.parametrize(
    ("kind", "target", "host"),
    [
        ("pagerduty", KEY, "events"),
        ("pagerduty", f"https://events.pagerduty.com/integration/{KEY}/enqueue", "events"),
        ("chat", f"https://events.eu.pagerduty.com/integration/{KEY}/enqueue", "events.eu"),
        ("chat", f"pagerduty://{KEY}@apikey?region=eu", "events.eu"),
    ],
)
def test_pagerduty_has_one_incident_a_finding_which_ends_with_it(project, admin, vendors, kind, target, host):
    add(admin, target, kind)
    burst(project, 3)
    links = {one["links"][0]["href"].split("/")[-2] for one in vendors.incidents.values()}
    assert links == set(project.findings.values_list("key", flat=True))
    send(project, [one | {"point": "p1"} for one in judge_on("claude-opus-4-5")])
    assert {one["payload"]["component"] for one in vendors.incidents.values()} == {"p0", "p2"}
    assert vendors.pages == 3
    assert set(vendors.addresses) == {f"https://{host}.pagerduty.com/v2/enqueue"}
    assert {one["routing_key"] for one in vendors.accepted} == {KEY}


def test_pagerduty_keeps_what_an_apprise_url_sets(project, admin, vendors):
    add(admin, f"pagerduty://{KEY}@apikey/eu-1?severity=warning&group=ml&+team=search")
    burst(project, 1)
    payload = vendors.accepted[0]["payload"]
    assert [payload[name] for name in ("source", "severity", "group")] == ["eu-1", "warning", "ml"]
    assert payload["custom_details"]["team"] == "search"


def test_no_incident_outlives_a_test_a_waiver_or_a_move(project, admin, vendors, travel):
    add(admin, KEY, "pagerduty")
    outbox.send_test(project.channels.get())
    run_jobs()
    assert (vendors.pages, vendors.incidents) == (1, {})
    send(project, shared_pair())
    act(admin, project, "waive", reason="r", until="2099-01-01")
    assert (vendors.pages, vendors.incidents) == (2, {})
    travel(days=100 * 365)
    run_jobs()
    (incident,) = vendors.incidents.values()
    assert "High, waiver expired" in incident["payload"]["summary"]
    send(project, judge_on("gpt-4o-mini"))
    assert (vendors.pages, vendors.incidents) == (3, {})


def test_pagerduty_carries_on_where_its_rate_limit_stopped_it(project, admin, vendors, travel):
    add(admin, KEY, "pagerduty")
    vendors.allowance = 2
    burst(project, 5)
    for _ in range(2):
        vendors.allowance = 2
        travel(minutes=1)
        run_jobs()
    assert (len(vendors.accepted), vendors.pages, Delivery.objects.get().state) == (5, 5, "sent")


@pytest.mark.parametrize(
    "target", ["https://events.pagerduty.com/v2/enqueue", f"http://127.0.0.1/integration/{KEY}/enqueue"]
)
def test_pagerduty_needs_its_key_and_takes_no_other_host(project, admin, target):
    assert "no integration key" in add(admin, target, "pagerduty").text
    assert not project.channels.exists()


@pytest.mark.parametrize(
    ("target", "address"),
    [
        (TEAMS, TEAMS),
        (
            "workflows://prod-1.westus.logic.azure.com:443/abc123/signature",
            "https://prod-1.westus.logic.azure.com:443/workflows/abc123/triggers/manual/paths/invoke"
            "?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=signature",
        ),
    ],
)
def test_teams_gets_a_card_with_a_button_and_no_markdown(project, admin, vendors, settings, target, address):
    add(admin, target)
    send(project, shared_pair(point="[a](b)"))
    card = list(parts(vendors.accepted))
    (button,) = (part for part in card if part.get("type") == "Action.OpenUrl")
    assert button["url"] == f"{settings.PUBLIC_URL}/p/acme/findings/{project.findings.get().key}/"
    assert {part["type"] for part in card if "[a](b)" in part.get("text", "")} == {"TextRun"}
    assert vendors.addresses == [address]


@pytest.mark.parametrize("target", [CONNECTOR, "msteams://acme/a/b/c"])
def test_a_retired_connector_is_called_that(project, admin, vendors, target):
    assert "Microsoft has retired" in add(admin, target).text
    project.channels.create(kind="chat", name="Stored", target=target)
    assert "Microsoft has retired" in admin.get("/p/acme/settings/alerts/").text
    send(project, shared_pair())
    assert ("Workflows" in Delivery.objects.get(state="failed").error, vendors.addresses) == (True, [])
