import pytest
from django.test import RequestFactory

from auditor.store.credentials import create_key
from auditor.store.models import StoredEvent
from auditor.wsgi import application


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("parameter", ["charset=ISO-8859-1", "charset=utf-16", "charset=hex", "a*=none''%ff"])
def test_a_parameter_of_the_content_type_neither_garbles_the_query_nor_breaks_the_request(project, parameter):
    factory = RequestFactory(headers={"Authorization": f"Bearer {create_key(project)}"})
    environ = factory.post("/api/v1/events?point=caf%C3%A9", {"kind": "end"}, "application/json").environ
    answer = application(environ | {"CONTENT_TYPE": f"application/json; {parameter}"}, lambda *_: None)
    answer.close()
    assert (answer.status_code, StoredEvent.objects.get().point) == (200, "café")
