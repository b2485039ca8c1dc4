import pytest

from mailfilter.mail.tokens import TOKENISER_VERSION
from tests.mail.tokens import golden

LEAST_SHARE_COMPARED = 0.9


def test_tokens_change_only_with_the_version():
    version, entries = golden.read()
    assert version == TOKENISER_VERSION, f"The version has changed. Run `{golden.COMMAND}`."
    today = {entry["sha256"]: entry["tokens"] for entry in golden.todays_entries()}
    compared = [entry for entry in entries if entry["sha256"] in today]
    changes = [
        _describe(entry["name"], entry["tokens"], today[entry["sha256"]])
        for entry in compared
        if entry["tokens"] != today[entry["sha256"]]
    ]
    if changes:
        pytest.fail(
            f"The tokens of {len(changes)} messages have changed, and stored models would not be upgraded. "
            "If that is meant, raise TOKENISER_VERSION in mailfilter/mail/tokens/message.py, "
            f"then run `{golden.COMMAND}`.\n" + "\n".join(changes[:5]),
            pytrace=False,
        )
    assert len(compared) >= LEAST_SHARE_COMPARED * len(entries), (
        "Too much of the mail itself has changed to compare. In a commit that leaves the tokeniser alone, "
        f"delete {golden.GOLDEN.name} and run `{golden.COMMAND}`."
    )


def _describe(name, old, new):
    gained, lost = sorted(set(new) - set(old)), sorted(set(old) - set(new))
    return f"{name}: gained {gained[:5]}, lost {lost[:5]}" if gained or lost else f"{name}: another order"


def test_the_file_is_written_once_for_each_version(tmp_path):
    path = tmp_path / "golden.jsonl"
    path.write_text(f'{{"tokeniser_version": {TOKENISER_VERSION - 1}}}\n')
    golden.write(path)
    assert golden.read(path) == (TOKENISER_VERSION, golden.todays_entries())
    with pytest.raises(SystemExit, match="Raise TOKENISER_VERSION"):
        golden.write(path)
