import ast
import pickle

import pytest

from mailfilter.mail.errors import OverLimit, RefusedMail
from mailfilter.mail.limits import Limits
from mailfilter.mail.mailboxes import Unreadable
from mailfilter.mail.parse import parse_message
from mailfilter.mail.refusals import Refusal
from tests.support.site import ROOT


def nodes():
    for path in (ROOT / "mailfilter").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path, node


def test_no_refusal_is_made_without_a_code():
    kinds = {kind.__name__ for kind in (Unreadable, RefusedMail, *RefusedMail.__subclasses__())}
    made_from_text = [
        f"{path}:{node.lineno}"
        for path, node in nodes()
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in kinds
    ]
    assert not made_from_text, "Add a line to Refusal, and use `of`."


def test_a_refusal_keeps_its_code_and_values_between_processes():
    with pytest.raises(OverLimit) as raised:
        parse_message(b"x" * 1001, Limits(message_bytes=1000))
    error = pickle.loads(pickle.dumps(raised.value))
    problem = pickle.loads(pickle.dumps(Unreadable.from_error("a.eml", error)))
    assert type(error) is OverLimit
    assert str(error) == problem.reason == "The message is larger than the size limit of 1,000 bytes."
    assert error.code == problem.code == "message_too_large"
    assert error.values == problem.values == {"limit_bytes": 1000}


def test_a_refusal_can_still_be_made_from_text():
    problem = pickle.loads(pickle.dumps(Unreadable.from_error("a.eml", RefusedMail("100% wrong"))))
    assert (problem.reason, problem.code, problem.values) == ("100% wrong", "", {})
    assert {Unreadable("a", "The file is empty.")} == {Unreadable.of("a", Refusal.EMPTY_FILE)}
