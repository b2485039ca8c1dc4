from itertools import product

import pytest

from mailfilter.imap.meaning import CORRECTIONS, Original, Sighting, Use, meaning_of

CASES = """
mail is delivered                      | inbox  | unseen           |       |          | new_mail
the provider's filter junks it         | junk   | unseen           |       |          | sorted
a server rule files it                 | paired | unseen           |       |          | sorted
a rule files it where we do not look   | other  | unseen           |       |          | nothing
old mail is dragged to Junk            | junk   | unseen           |       | old      | marked_spam
old mail is restored from a backup     | inbox  | unseen           |       | old      | sorted
a new Junk comes with old mail         | junk   | unseen           |       | old came | nothing
we move spam                           | junk   | moved_by_us      | inbox |          | our_move
Junk is numbered afresh                | junk   | same_folder      | junk  | came     | found_again
Junk is renamed, and we cannot tell    | other  | lost_with_folder | junk  | came     | found_again
it left a Junk that was then replaced  | inbox  | lost_with_folder | junk  |          | moved
spam is copied out of Junk             | inbox  | still_there      | junk  |          | copied
Gmail gives it a label                 | paired | still_there      | inbox |          | copied
and then archives it                   | paired | left_later       | inbox |          | moved
Junk is emptied after a copy           | other  | left_later       | junk  |          | found_again
mail is dragged to Junk                | junk   | left             | inbox |          | marked_spam
mail is dragged out of Junk            | inbox  | left             | junk  |          | rescued
into a folder made just now            | other  | left             | junk  | came     | rescued
spam is deleted                        | bin    | left             | junk  |          | moved
deleted spam is archived               | other  | left             | bin   |          | moved
mail is archived                       | other  | left             | inbox |          | moved
mail is filed                          | paired | left             | inbox |          | filed
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines(), ids=lambda case: case.split("|")[0].strip())
def test_what_a_change_means(case):
    _, folder, original, source, notes, meaning = (cell.strip() for cell in case.split("|"))
    seen = Sighting(
        Use(folder), Original(original), Use(source) if source else None, "came" in notes, "old" in notes
    )
    assert meaning_of(seen) == meaning


def test_only_a_move_teaches_and_never_one_into_a_bin():
    for facts in product(Use, Original, Use, (False, True), (False, True)):
        if meaning_of(seen := Sighting(*facts)) in CORRECTIONS:
            is_old_mail_in_junk = (seen.folder, seen.original, seen.is_old) == ("junk", "unseen", True)
            assert seen.folder != Use.BIN and (seen.original == Original.LEFT or is_old_mail_in_junk)
