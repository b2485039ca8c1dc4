"""The lists that the sidebar offers, each with its icon's name."""

from mailfilter.models import Place

LISTS = {Place.INBOX: "inbox", Place.UNSURE: "unsure", Place.SPAM: "spam"}
