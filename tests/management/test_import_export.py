import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Profile
from tests.support.mail import deliver, ham_mail


def test_a_malformed_take_is_refused_before_any_mail_is_read(owner, tmp_path, capsys):
    (tmp_path / "a.eml").write_bytes(ham_mail())
    with pytest.raises(CommandError, match="argument --take: it needs FOLDER=KIND"):
        call_command("import_mail", "owner", tmp_path, "--take", "Newsletters")
    assert not capsys.readouterr().err


def test_takeouts_labels_are_pointed_out_and_learned_on_a_second_run(owner, tmp_path, capsys):
    takeout = tmp_path / "All mail Including Spam and Trash.mbox"
    raws = [
        f"X-Gmail-Labels: {name}\n".encode() + ham_mail(n)
        for n, name in enumerate(["Inbox", "Spam", "ゴミ箱"])
    ]
    takeout.write_bytes(b"".join(mbox_entry(raw, timezone.now()) for raw in raws))
    call_command("import_mail", "owner", takeout)
    assert "--label-by-folder" in capsys.readouterr().out
    call_command("import_mail", "owner", takeout, "--label-by-folder")
    assert "--label-by-folder" not in capsys.readouterr().out
    standings = list(owner.messages.order_by("pk").values_list("label", "place"))
    assert standings == [("ham", "inbox"), ("spam", "spam"), ("", "trash")]


@pytest.mark.parametrize("path", ["Trash/1.eml", "Trash.sbd/Old/1.eml", ".Trash/cur/1:2,S", "cur/1:2,ST"])
def test_mail_that_was_thrown_away_goes_to_trash(owner, tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_bytes(ham_mail())
    call_command("import_mail", "owner", tmp_path, "--label-by-folder")
    assert owner.messages.get().place == "trash"


def test_an_export_never_overwrites_a_file(owner, tmp_path):
    deliver(owner, ham_mail())
    call_command("export_mail", "owner", tmp_path / "out")
    with pytest.raises(CommandError, match="exists"):
        call_command("export_mail", "owner", tmp_path / "out", "--place", "spam")
    assert ham_mail() in (tmp_path / "out").read_bytes()


def test_an_import_that_meets_the_quota_says_how_to_go_on(owner, tmp_path):
    (tmp_path / "1.eml").write_bytes(ham_mail())
    Profile.objects.update(quota_bytes=10)
    with pytest.raises(CommandError, match="Make room"):
        call_command("import_mail", "owner", tmp_path)
