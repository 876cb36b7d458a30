"""Clients that keep sending. Each repeats a request until it is acknowledged, and never afterwards."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import requests

from tests.support.batches import FORMS, with_ids
from tests.support.server import Api
from tests.support.services import wait_for

NO_CONNECTION = "no connection"
# Between a client's requests: while a test counts its answers, and while it waits for a worker that needs the core.
BRISK_S, CALM_S = 0.1, 0.5


def deliver(batch, apis, note=lambda answer: None):
    """Tries each server in turn. Any answer that would make a client drop the batch fails the test."""

    def attempt():
        try:
            response = batch.send(next(apis))
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            note(NO_CONNECTION)
            return False
        is_retryable = response.status_code == 503 and response.headers.get("Retry-After", "").isdecimal()
        assert response.status_code == 200 or is_retryable, (batch.path, response.status_code, response.text)
        note(response.status_code)
        return response.status_code == 200

    wait_for(attempt, f"{batch.trace} to be acknowledged", seconds=150)


class Traffic:
    """One client for each form of request."""

    def __init__(self, urls, key):
        self._urls, self._key = urls, key
        self.acknowledged, self._pause = [], BRISK_S
        self._answers = {form: [] for form in FORMS}
        # Days ago and a minute apart, so that no timing of their arrival can look like a slow clock.
        self._round, self._start = 0, int(time.time()) - 10 * 86_400
        self._done, self._pool = threading.Event(), ThreadPoolExecutor(len(FORMS))
        self._clients = [self._pool.submit(self._keep_sending, form) for form in FORMS]

    def _apis(self):
        return itertools.cycle([Api(url, self._key) for url in self._urls])

    def _keep_sending(self, form):
        apis, number = self._apis(), 0
        while not self._done.wait(self._pause):
            batch = form(f"{form.__name__}-{self._round}", number, self._start + 60 * number)
            deliver(batch, apis, self._answers[form].append)
            self.acknowledged.append(batch)
            number += 1

    def send_once(self, point):
        deliver(batch := with_ids(point, 0, self._start), self._apis())
        self.acknowledged.append(batch)

    @contextmanager
    def each_gets(self, answer, times=1):
        """At the end of the block, waits until every client has had this answer since its start."""
        seen = {form: len(answers) for form, answers in self._answers.items()}
        self._pause = BRISK_S
        yield

        def have():
            for client in self._clients:
                if client.done():
                    client.result()
            return all(self._answers[form][start:].count(answer) >= times for form, start in seen.items())

        wait_for(have, f"every client to get {answer}")
        self._pause = CALM_S

    def flows(self):
        """Moves on to new points, so that no later event makes up for a job that was lost at the old ones."""
        with self.each_gets(200, times=8):
            self._round += 1

    def stop(self):
        self._done.set()
        self._pool.shutdown()
        for client in self._clients:
            client.result()
