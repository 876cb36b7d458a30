"""Celery: the application, and the tasks that wake the jobs which the database holds."""

from auditor.tasks.app import app

__all__ = ["app"]
