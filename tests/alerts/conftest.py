import pytest

from auditor.alerts.channels.webhook import new_secret
from tests.support.receivers import Receiver


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def channel(project, receiver, settings):
    settings.ALLOW_PRIVATE_WEBHOOKS = True
    return project.channels.create(kind="webhook", name="hook", target=receiver.url, secret=new_secret())


@pytest.fixture
def heard(channel, receiver):
    """The news since the last call."""

    def take():
        news = [one for request in receiver.requests for one in request.json["data"]["findings"]]
        receiver.requests.clear()
        return [(one["event"], one["rule"], one["severity"]) for one in news]

    return take
