from tests.support.mail import deliver, ham_mail


def test_a_list_or_folder_exports_alone_and_only_to_its_owner(api, owner, outsider):
    folder = owner.folders.create(name="領収書")
    filed, _ = deliver(owner, ham_mail(1)), deliver(owner, ham_mail(2))
    owner.messages.filter(pk=filed.pk).update(place="folder", folder=folder)
    for query, expected in [("", [1, 2]), ("place=unsure", [2]), (f"folder={folder.pk}", [1])]:
        mbox = api.send("GET", f"export/?{query}").getvalue()
        assert [number for number in (1, 2) if ham_mail(number) in mbox] == expected
    assert api.send("GET", f"export/?folder={outsider.folders.create(name='x').pk}").status_code == 400
    assert api.send("GET", "export/?place=junk").status_code == 400
