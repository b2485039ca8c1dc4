import string

import wordninja
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail.tokens.english import english_words

WORDS = st.sampled_from(["cheap", "Pills", "a", "of", "now", "internationalization", "mortgage", "FREE"])


@given(st.lists(WORDS | st.text(string.ascii_letters, min_size=1), min_size=1).map("".join))
def test_letters_are_cut_as_wordninja_cuts_them(letters):
    assert english_words().cut(letters) == wordninja.split(letters)
