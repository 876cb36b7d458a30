import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from standardwebhooks import Webhook

from auditor.alerts.channels.webhook import new_secret
from auditor.store.models import Alert, Channel, Finding
from tests.support.inputs import shared_pair
from tests.support.stored import run_jobs, send


def stored():
    with connection.cursor() as cursor:
        cursor.execute("SELECT target, secret FROM store_channel")
        return repr(cursor.fetchall())


def test_the_database_holds_neither_address_nor_secret(project, channel, receiver):
    assert not [secret for secret in (receiver.url, channel.secret) if secret in stored()]
    send(project, shared_pair())
    assert Webhook(channel.secret).verify(receiver.requests[0].body, receiver.requests[0].headers)


def test_news_waits_visibly_for_a_lost_key(project, channel, receiver, member, settings, travel, tmp_path):
    old, settings.SECRET_KEY, settings.HOME = settings.SECRET_KEY, "another", tmp_path
    before = stored()
    Channel.objects.get().save()
    assert stored() == before
    assert "gets no alerts" in member(project).get("/p/acme/settings/alerts/").text
    send(project, shared_pair())
    assert "AUDITOR_OLD_SECRET_KEY" in channel.deliveries.get().error
    settings.OLD_SECRET_KEY = old
    travel(minutes=1)
    run_jobs()
    assert len(receiver.requests) == 1


def test_setting_a_secret_key_keeps_what_the_generated_one_encrypted(channel, receiver, settings, tmp_path):
    (tmp_path / "secret-key").write_text(settings.SECRET_KEY)
    settings.SECRET_KEY, settings.HOME = "another", tmp_path
    assert Channel.objects.get().target == receiver.url


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_encrypts_channels_and_recalls_what_they_heard(db):
    old = MigrationExecutor(connection).migrate([("store", "0001_initial")]).apps
    project = old.get_model("store", "Project").objects.create(slug="old", name="old")
    secret, target = new_secret(), "https://example.test/?token=hunter2"
    channel = project.channels.create(kind="webhook", target=target, secret=secret)
    waived = project.findings.create(key="waived", state="waived", data={}, waiver={"reason": "r"})
    for event in "resolved", "reopened":
        channel.alerts.create(finding=waived, news={"event": event, "severity": "high"})
    outgrown = project.findings.create(key="outgrown", data={}, waiver={"reason": "r"})
    outgrown.steps.create(action="waiver ended", detail="it was removed, or the finding outgrew it")
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert not [one for one in ("hunter2", secret) if one in stored()]
    assert Channel.objects.values_list("target", "secret").get() == (target, secret)
    assert [alert.superseded for alert in Alert.objects.order_by("id")] == [True, False]
    assert list(Finding.objects.order_by("id").values_list("announced", "muted", "waiver")) == [
        ("high", True, {"reason": "r"}),
        ("", False, None),
    ]
