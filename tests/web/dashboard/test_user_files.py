"""Users from a CSV file, by page and by command."""

from io import BytesIO, StringIO
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.mail import EmailMessage
from django.core.management import CommandError, call_command
from django.urls import reverse

from mailfilter.models import Address, StaffAction
from mailfilter.triage.accounts.recipients import find_recipients
from mailfilter.triage.accounts.user_sheet import Quota, read_sheet, text_of
from mailfilter.triage.core.errors import Refused
from mailfilter.web.dashboard.users import sheets
from tests.support.site import Site

PLAIN = "user,addresses,role,quota\r\n髙橋,t@example.com s@example.com,staff,1024\r\n"
JAPANESE = (
    "社員一覧,,,,,\r\n,,,,,\r\n氏名,ユーザー名,メールアドレス１,メールアドレス２,権限,容量（ＭＢ）\r\n"
    '髙橋　太郎,髙橋,ｔ＠example.com,S@example.com,スタッフ,"１，０２４"\r\n,,,,,\r\n'
)


@pytest.fixture
def run(db, tmp_path):
    """Gives what the command printed, and whether it succeeded."""

    def run(text, *options):
        (tmp_path / "users.csv").write_text(text, encoding="utf-8")
        out = StringIO()
        try:
            call_command("import_users", tmp_path / "users.csv", *options, stdout=out, stderr=out)
        except CommandError as error:
            return out.getvalue() + str(error), False
        return out.getvalue(), True

    return run


def preview(client, text, encoding="utf-8"):
    file = SimpleUploadedFile("users.csv", text.encode(encoding))
    return client.post(reverse("dashboard-users-file"), {"file": file, "encoding": encoding})


def apply(client, previewed, **more):
    return client.post(reverse("dashboard-users-file"), {"sheet": previewed.context["sheet"], **more})


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (PLAIN.encode(), "utf-8"),
        (PLAIN.encode("utf-8-sig"), "cp932"),
        (PLAIN.replace(",", "\t").encode("utf-16"), "utf-8"),
        (PLAIN.replace(",", ";").replace("1024", "1,0 GB").encode(), "utf-8"),
        (("sep=|\r\n" + PLAIN.replace(",", "|")).encode(), "utf-8"),
        (JAPANESE.encode("cp932"), "cp932"),
    ],
    ids=["plain", "bom", "unicode-text", "semicolons", "sep", "japanese"],
)
def test_a_file_is_read_however_excel_saved_it(content, encoding):
    [row] = read_sheet(text_of(BytesIO(content), encoding)).rows
    assert (row.name, row.addresses) == ("髙橋", ("t@example.com", "s@example.com"))
    assert (row.role, row.quota) == ("staff", Quota(2**30))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (JAPANESE.encode("cp932"), "cp932 from Japanese Excel"),
        (b"aiko,aiko@example.com", "No row of headings"),
        (b"", "No row of headings"),
        (b'user\na\n"b\nc\n', "Line 3 has a quotation mark"),
        (b"user,quota,storage\n", "More than one column"),
        (b"user\n" * 300_000, "larger than"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(content, words):
    with pytest.raises(Refused, match=words):
        read_sheet(text_of(BytesIO(content)))


def test_the_command_previews_applies_and_then_changes_nothing(run, owner, client):
    text = "user,email,quota,active\nnew,n@example.com,2 GB,\nNew,m@example.com\nOWNER,o@example.com,,no\n"
    assert "to change: 2" in run(text, "--dry-run")[0] and User.objects.count() == 1
    link = run(text)[0].splitlines()[0].split("\t")[-1]
    assert b"You will sign in as new" in client.get(link, follow=True).content
    assert find_recipients("m@example.com")[0].profile.quota_bytes == 2**31
    assert not User.objects.get(addresses__address="o@example.com", pk=owner.pk).is_active
    entries = StaffAction.objects.count()
    assert run(text) == ("Users changed: 0; already as listed: 2; bad rows: 0.\n", True)
    assert StaffAction.objects.filter(staff_name="command line").count() == entries


def test_each_bad_row_is_named_and_the_others_are_applied(run, owner, outsider):
    Address.objects.create(owner=owner, address="taken@example.com")
    rows = {
        "two words;;;": "valid username",
        "a;nonsense;;": "not an email address",
        "b;taken+x@example.com;;": "also given to owner",
        "c;d@example.com;;": "also given to d@",
        "d@example.com;;;": "also given to c",
        "e;;boss;": "not a role",
        "f;;;1.024": "fraction or thousands",
        "g;;;-1": "not a quota",
        "h;;;;more": "more cells",
        ";x@example.com;;": "names no user",
        "Total;;;900": "names no user",
        "i;;;1": "disagree",
        "i;;;2": "disagree",
        "j;;superuser;": "superuser",
        "outsider;;user;": "superuser",
    }
    said, is_ok = run("\n".join(["user;email;role;quota", *rows, "good;;;"]))
    for number, (line, words) in enumerate(zip(said.splitlines(), rows.values(), strict=False), 2):
        assert line.startswith(f"Line {number}") and words in line
    assert not is_ok and set(User.objects.values_list("username", flat=True)) == {"owner", "outsider", "good"}


def test_an_address_is_shared_and_leaves_its_user_only_when_asked(run, owner):
    Address.objects.create(owner=owner, address="sales@example.com")
    text = "user,email\nnew,sales@example.com\nowner,{}\n"
    assert "Shared with others: sales@example.com" in run(text.format("nonsense"), "--replace-addresses")[0]
    assert run(text.format("o@example.com"))[1]
    assert len(find_recipients("sales@example.com")) == 2
    assert run(text.format("o@example.com"), "--replace-addresses")[1]
    assert [user.username for user in find_recipients("sales@example.com")] == ["new"]


def test_a_list_of_addresses_finds_their_users_or_names_new_ones(run, owner):
    Address.objects.create(owner=owner, address="o@example.com")
    text = "E-mail\no@example.com\nn@example.com\n"
    assert "changed: 1; already as listed: 1" in run(text)[0] and "changed: 0" in run(text)[0]


def test_the_page_previews_and_then_applies_so_many_at_a_time(client, outsider, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_CHANGES", 1)
    client.force_login(outsider)
    previewed = preview(client, JAPANESE + ",<b>\r\n,second\r\n", "cp932")
    assert "Line 6: <bdi>&lt;b&gt;" in previewed.text and User.objects.count() == 1
    applied = apply(client, previewed)
    assert find_recipients("t@example.com")[0].is_staff and "still to change: 1" in applied.text
    assert [user.username for user, _link in apply(client, previewed).context["links"]] == ["second"]


def test_plain_staff_gain_nothing_by_a_file(client, owner, outsider):
    client.force_login(User.objects.create_user("staff", is_staff=True))
    text = "user,role,email\nowner,staff,\nnew,staff,\noutsider,,x@example.com\n"
    assert apply(client, preview(client, text)).text.count("Only a superuser") == 3
    assert not StaffAction.objects.exists()


def test_links_go_by_mail_from_every_door(run, client, outsider, settings, mailoutbox):
    assert "not set up" in run(PLAIN, "--send")[0]
    settings.SMTP_URL = "smtp://127.0.0.1"
    client.force_login(outsider)
    said = run("user,email\na,a@example.com\nnowhere,\n", "--send")[0]
    assert said.count("Invited by mail") == 1 and said.splitlines()[1].startswith("nowhere\tNew user\t/")
    previewed = preview(client, "user,email\nb,b@example.com\n")
    assert (
        'name="by_mail"' in previewed.text and apply(client, previewed, by_mail="on").context["links"] == []
    )
    client.post(reverse("dashboard-users"), {"name": "c", "invite_at": "c@example.com"})
    for action in ("renew-link", "reset-password"):
        url = reverse(f"dashboard-user-{action}", args=[find_recipients("c")[0].pk])
        assert "by mail, to c@example.com" in client.get(url).text
        assert "is sent by mail" in client.post(url, {"by_mail": "on"}, follow=True).text
    assert [mail.to[0][0] for mail in mailoutbox] == list("abccc")
    assert b"You will sign in as c" in client.get(mailoutbox[-1].body.split()[-1], follow=True).content


def test_a_link_that_cannot_be_mailed_is_shown(client, outsider, settings, monkeypatch):
    settings.SMTP_URL = "smtp://127.0.0.1"
    send = Mock(side_effect=ConnectionRefusedError)
    monkeypatch.setattr(EmailMessage, "send", send)
    client.force_login(outsider)
    text = "email\n" + "".join(f"{name}@example.com\n" for name in "abcde")
    applied = apply(client, preview(client, text), by_mail="on")
    assert "could not be sent" in applied.text and len(applied.context["links"]) == 5 and send.call_count == 3


def test_the_link_of_a_disabled_user_comes_with_a_warning(run, client, outsider):
    assert "once they are enabled" in run("user,active\naway,no\n")[0]
    client.force_login(outsider)
    assert apply(client, preview(client, "user,active\ngone,no\nhere,yes\n")).text.count("is disabled") == 1


@pytest.mark.slow
def test_names_that_the_output_cannot_spell_do_not_end_the_command(tmp_path):
    site = Site(tmp_path, PYTHONIOENCODING="ascii")
    site.run("migrate")
    (tmp_path / "users.csv").write_text("user\n髙橋\nnext\n", encoding="utf-8")
    assert "Users changed: 2" in site.run("import_users", tmp_path / "users.csv").stdout
