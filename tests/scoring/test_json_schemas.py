import json

import pytest

from studio.core.errors import InputError
from studio.core.setup.recipe import MetricOptions
from studio.scoring.checks import valid_json
from studio.scoring.json_schemas import schema_validator


def checked(schema, data):
    return valid_json(json.dumps(data), MetricOptions(json_schema=json.dumps(schema)), ())


def test_the_reason_names_the_place():
    schema = {"properties": {"a": {"$ref": "#/$defs/code"}}, "$defs": {"code": {"pattern": "^x"}}}
    assert checked(schema, {"a": "xy"}).value == 1
    assert checked(schema, {"a": "y"}) == (
        0,
        "It does not fit the schema at “a”: 'y' does not match '^x'.",
    )


def test_a_schema_that_cannot_be_decided_gives_no_score():
    assert "not in it" in checked({"$ref": "other.json"}, 1).reason
    assert checked({"$ref": "#"}, 1).value is None
    assert checked({"pattern": "^(a|aa)+$"}, "a" * 80 + "b").value is None


@pytest.mark.parametrize("text", ["{", '{"type": "word"}', '{"patternProperties": {}}', "[]"])
def test_a_faulty_schema_is_refused(text):
    with pytest.raises(InputError, match="The JSON schema"):
        schema_validator(text)
