"""Text from a request's address, made fit to store and look up."""

from typing import Annotated

from pydantic import StringConstraints

from auditor import limits

# PostgreSQL refuses NUL in text, even in a query.
NameParameter = Annotated[
    str, StringConstraints(min_length=1, max_length=limits.MAX_NAME_CHARS, pattern=r"^[^\x00]*$")
]
