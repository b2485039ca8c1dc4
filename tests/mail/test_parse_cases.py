import json
from datetime import datetime
from pathlib import Path

import pytest

from mailfilter.mail.parse import parse_message

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_reported_kind_of_fault_is_read_rightly(name):
    expected = EXPECTED[name]
    message = parse_message((CASES / name).read_bytes())
    for field in expected.keys() & {"subject", "from_name", "from_address"}:
        assert getattr(message, field) == expected[field]
    if "date" in expected:
        assert message.date == (expected["date"] and datetime.fromisoformat(expected["date"]))
    if "attachments" in expected:
        assert [file.name for file in message.attachments] == expected["attachments"]
    for text in expected.get("text_contains", []):
        assert text in message.text
    for text in expected.get("text_lacks", []):
        assert text not in message.text
    assert not message.partly_read
