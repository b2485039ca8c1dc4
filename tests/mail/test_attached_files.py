import bz2
import gzip
import lzma
import tarfile
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from mailfilter.mail import file_texts
from mailfilter.mail.parse import parse_message
from mailfilter.mail.tokens import files_by_token, tokenise, without_file_words
from mailfilter.senders import Facts
from tests.mail.test_seen_text import pdf

PROGRAM = b"MZ\x90\0" + bytes(100)


def carrying(*files, body="Please look at this"):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@far.example", "Hello"
    message.set_content(body)
    for name, content in files:
        if isinstance(content, EmailMessage):
            message.add_attachment(content, filename=name)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def read(*files, **options):
    return parse_message(carrying(*files, **options).as_bytes())


def zipped(*members):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return content.getvalue()


def tarred(name):
    with tarfile.open(fileobj=(content := BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return content.getvalue()


def gzipped(name):
    with gzip.GzipFile(name, "w", fileobj=(content := BytesIO())) as archive:
        archive.write(PROGRAM)
    return content.getvalue()


def docx(*runs):
    text = "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs)
    return zipped(("word/document.xml", f'<w:document xmlns:w="w"><w:p>{text}</w:p></w:document>'))


def test_documents_are_read_whatever_their_declared_type_and_a_broken_one_costs_no_other():
    message = read(
        ("broken.docx", docx("<")),
        ("a.pdf", pdf(b"(watches) Tj")),
        ("b.doc", docx("jack", "pot")),
        ("c.htm", b"<p>prize<p hidden>meeting"),
        ("d.svg", b"<svg><text>cheap</text><text>pills</text></svg>"),
        ("e.txt", "高額賞金に当選しました".encode("cp932")),
        ("f.txt", "casino".encode("utf-16")),
        ("g.ics", b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:lot\n tery\nEND:VEVENT\nEND:VCALENDAR\n"),
        ("h.doc", rb"{\rtf1 {\b bonus}}"),
        ("i.eml", carrying(("j.txt", b"refund"))),
        body="A long footer. " * 50,
    )
    assert [(one.name, message.seen_text[one.start : one.end]) for one in message.file_texts] == [
        *(("a.pdf", "watches"), ("b.doc", "jackpot"), ("c.htm", "prize"), ("d.svg", "cheap pills")),
        *(("e.txt", "高額賞金に当選しました"), ("f.txt", "casino"), ("g.ics", "lottery")),
        *(("h.doc", "bonus"), ("j.txt", "refund")),
    ]


def test_words_that_only_a_file_holds_can_be_told_apart():
    message = read(("a.txt", b"look watches"), ("b.txt", b"watches pills"))
    assert files_by_token(message) == {"watches": "a.txt", "pills": "b.txt"}
    tokens = tokenise(message)
    assert {"look", "watches", "pills"} & {*tokens} - {*without_file_words(tokens)} == {"watches", "pills"}


def test_files_past_the_budget_are_left_unread_and_are_no_sign_of_spam():
    message = read(*[(f"{number}.txt", b"word " * 20_000) for number in range(12)])
    assert [one.end - one.start for one in message.file_texts] == [10_000] * 10
    assert not Facts.of(message).is_cut_off


def test_a_slow_pdf_is_given_up_and_the_other_files_are_kept(monkeypatch):
    monkeypatch.setattr(file_texts, "MAX_SECONDS", 2)
    message = read(("slow.pdf", pdf(b"(a) Tj " * 3_000_000)), ("b.docx", docx("prize")))
    assert [one.name for one in message.file_texts] == ["b.docx"]


@pytest.mark.parametrize(
    ("name", "content", "disguised", "bare"),
    [
        ("a.eml", carrying(("scan.pdf.exe", PROGRAM)), "scan.pdf.exe", "scan.pdf.exe"),
        ("a.eml", carrying(("scan.pdf", PROGRAM)).as_bytes(), "scan.pdf", ""),
        ("scan.pdf.xz", lzma.compress(PROGRAM), "scan.pdf", ""),
        ("scan.pdf.bz2", bz2.compress(PROGRAM), "scan.pdf", ""),
        ("a.gz", gzipped("scan.jpg.scr"), "scan.jpg.scr", "scan.jpg.scr"),
        ("a.tgz", tarred("scan.pdf.js"), "scan.pdf.js", "scan.pdf.js"),
        ("a.rar", zipped(("b.zip", zipped(("scan.pdf", PROGRAM)))), "scan.pdf", ""),
        ("scan.pdf.exe.7z", b"7z", "scan.pdf.exe.7z", ""),
        ("a.zip", zipped(("scan.pdf.js", ""), ("readme.txt", "")), "scan.pdf.js", ""),
        ("a.zip", zipped(("table.csv.js", ""), ("index.html", "")), "", ""),
        ("a.zip", zipped(("run.bat", ""), ("data.csv", "")), "", ""),
        ("Invoice_12.exe", PROGRAM, "Invoice_12.exe", "Invoice_12.exe"),
        ("setup.exe", PROGRAM, "", "setup.exe"),
        ("a.zip", zipped(("setup.exe", PROGRAM)), "", "setup.exe"),
        ("damaged.gz", b"\x1f\x8b\x08", "", ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_programs_are_found_however_they_are_wrapped(name, content, disguised, bare):
    facts = Facts.of(read((name, content)))
    assert (facts.program, facts.bare_program, facts.has_fault) == (disguised, bare, False)
