"""A loopback stand-in for Slack, Discord, Teams and PagerDuty, which refuses what their documents say they do."""

from urllib.parse import urlsplit

from tests.support.receivers import Receiver

KEY = "0123456789abcdef" * 2
SLACK = "https://hooks.slack.com/services/T0000000/B0000000/abcdefghijklmnop"
DISCORD = f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 68}"
TEAMS = (
    "https://default0.ab.environment.api.powerplatform.com:443/powerautomate/automations/direct/workflows/abc123"
    "/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=hunter2"
)


def length(text):
    return len(text.encode("utf-16-le")) // 2


def parts(document):
    """Every object in it."""
    if isinstance(document, dict):
        yield document
    if isinstance(document, dict | list):
        for one in document.values() if isinstance(document, dict) else document:
            yield from parts(one)


class Vendors(Receiver):
    def __init__(self):
        super().__init__()
        # PagerDuty's open incidents, how many it ever opened, and the events that it takes before a 429.
        self.incidents, self.pages, self.allowance = {}, 0, 120
        self.addresses, self.accepted = [], []

    def reroute(self, url):
        self.addresses.append(url)
        return f"http://127.0.0.1:{self.port}/{urlsplit(url).hostname.split('.')[-2]}"

    def answer(self, path, request):
        if self.answers:
            return super().answer(path, request)
        status = getattr(self, {"/powerplatform": "teams", "/azure": "teams"}.get(path, path[1:]))(request)
        if status < 300:
            self.accepted.append(request.json)
        return status, {}, b"ok" * (status == 200)

    def slack(self, request):
        limits = {"header": 150, "section": 3000}
        for part in parts(request.json):
            if part.get("type") in limits and length(part["text"]["text"]) > limits[part["type"]]:
                return 400
        return 200

    def discord(self, request):
        return 204 if 0 < length(request.json["content"]) <= 2000 else 400

    def teams(self, request):
        (attachment,) = request.json["attachments"]
        if attachment["contentType"] != "application/vnd.microsoft.card.adaptive":
            return 400
        return 202 if len(request.body) <= 28_000 else 413

    def pagerduty(self, request):
        event, self.allowance = request.json, self.allowance - 1
        if self.allowance < 0:
            return 429
        if len(event["routing_key"]) != 32 or len(event["dedup_key"]) > 255 or len(request.body) > 512_000:
            return 400
        if event["event_action"] == "resolve":
            self.incidents.pop(event["dedup_key"], None)
            return 202
        payload = event["payload"]
        is_whole = payload["source"] and payload["severity"] in ("critical", "error", "warning", "info")
        if not is_whole or not 0 < length(payload["summary"]) <= 1024:
            return 400
        self.pages += event["dedup_key"] not in self.incidents
        self.incidents[event["dedup_key"]] = event
        return 202
