from tests.support.mail import deliver


def test_html_comes_without_its_scripts(api, owner, message):
    raw = b"From: a@example.com\nContent-Type: text/html\n\n<p>Hello</p><script>run()</script>"
    html = api.get(f"messages/{deliver(owner, raw).pk}/html/")["html"]
    assert "Hello" in html
    assert "<script" not in html
    assert api.send("GET", f"messages/{message.pk}/html/").status_code == 404
