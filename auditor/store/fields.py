from typing import Any

import msgspec
from django.db import models


class OrderedJsonField(models.Field):
    """JSON kept as text. PostgreSQL's jsonb reorders keys, and their order is how pages list them."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else msgspec.json.decode(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)
