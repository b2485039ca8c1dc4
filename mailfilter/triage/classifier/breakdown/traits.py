"""What each trait says to the user."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

_SENTENCES = {
    "name:none": gettext_noop("The sender gives no name."),
    "name:fits_domain": gettext_noop("The sender’s name fits the domain of the address."),
    "name:fits_mailbox": gettext_noop("The sender’s name is in the address, but not in its domain."),
    "name:unrelated": gettext_noop("The sender’s name has nothing to do with the address."),
    "name:fits_mailbox_on_free_mail": gettext_noop("The sender’s name fits the free-mail address."),
    "name:unrelated_on_free_mail": gettext_noop("The sender’s name does not fit the free-mail address."),
    "name_decorated": gettext_noop("The sender’s name is decorated with symbols."),
    "ending:old": gettext_noop("The sender’s domain has a long-established ending."),
    "ending:country": gettext_noop("The sender’s domain has a country’s ending."),
    "ending:new": gettext_noop("The sender’s domain has one of the newer endings."),
    "ending:restricted": gettext_noop("The sender’s domain belongs to a government or a school."),
    "suffix": gettext_noop("The sender’s domain ends in .%(value)s."),
    "mailbox:free": gettext_noop("It comes from a free-mail address."),
    "mailbox:role": gettext_noop("It comes from a service address, such as info@."),
    "mailbox:other": gettext_noop("The address is neither free mail nor a usual service address."),
    "subdomain": gettext_noop("It comes from a subdomain."),
    "sender_on_shared_host": gettext_noop("The sender’s domain is one that a hosting company hands out."),
    "mailbox_long": gettext_noop("The address is very long before the @."),
    "mailbox_run_together": gettext_noop("The address runs capitalised words together."),
    "address_random": gettext_noop("Part of the address looks like random letters."),
    "signed:no": gettext_noop("It has no valid signature."),
    "signed:own": gettext_noop("It is signed by the sender’s domain alone."),
    "signed:other": gettext_noop("It is signed, but not by the sender’s domain."),
    "signed:both": gettext_noop(
        "It is signed by the sender’s domain and by another, such as a mailing service."
    ),
    "replies:sender": gettext_noop("It repeats the sender’s address as the one for replies."),
    "replies:free_mail": gettext_noop("Replies go to another address, on free mail."),
    "replies:own_domain": gettext_noop("Replies go to another address at the sender’s domain."),
    "replies:elsewhere": gettext_noop("Replies go to another domain."),
    "thread:answer": gettext_noop("It answers an earlier message."),
    "thread:pretended": gettext_noop("Its subject begins with “Re:”, but it names no earlier message."),
    "addressed:nobody": gettext_noop("It is addressed to nobody, or to its own sender."),
    "addressed:by_name": gettext_noop("It is addressed to a name, and not only to an address."),
    "one_click": gettext_noop("It offers unsubscribing with one click."),
    "fancy_letters": gettext_noop("The name or the subject has look-alike or invisible letters."),
    "links:none": gettext_noop("It has no links."),
    "links:own": gettext_noop("All its links go to the sender’s domain."),
    "links:own_and_others": gettext_noop("Its links go to the sender’s domain and to others."),
    "links:named": gettext_noop("Its links go to another domain that has the sender’s name."),
    "links:unrelated": gettext_noop("None of its links goes to the sender’s domain."),
    "link_count:1": gettext_noop("It has only one or two links."),
    "link_count:3": gettext_noop("It has three to seven links."),
    "link_count:8": gettext_noop("It has 8 to 19 links."),
    "link_count:20": gettext_noop("It has 20 links or more."),
    "links_to_many_sites": gettext_noop("Its links go to three or more sites."),
    "link_shortened": gettext_noop("A link is shortened, which hides where it leads."),
    "link_to_file_host": gettext_noop("A link goes to a host where anyone can put a page or a file."),
    "link_to_new_ending": gettext_noop("A link goes to another domain, with one of the newer endings."),
    "link_poses": gettext_noop("A link puts another site’s name in front of its real domain."),
    "links_unencrypted": gettext_noop("None of its links uses HTTPS."),
    "text_names_site:yes": gettext_noop("The text names the sender’s site."),
    "text_names_site:no": gettext_noop("The text does not name the sender’s site."),
    "images:0": gettext_noop("It is formatted, but has no images."),
    "images:1": gettext_noop("It has only one or two images."),
    "images:3": gettext_noop("It has three to six images."),
    "images:7": gettext_noop("It has seven images or more."),
    "html_size:0": gettext_noop("Its layout is very simple."),
    "html_size:3": gettext_noop("Its layout is simple."),
    "html_size:10": gettext_noop("Its layout is detailed."),
    "html_size:30": gettext_noop("Its layout is very detailed."),
    "html_only": gettext_noop("It has no plain-text version."),
    "bare_image": gettext_noop("It is an image with hardly any text."),
    "hidden_text": gettext_noop("Much of its text is hidden from the reader."),
    "phone_for_link": gettext_noop("It gives a phone number and no link."),
}
_WITH_THE_NAME = {
    "name:unrelated": gettext_noop("The name says %(name)s, but the address is at an unrelated domain."),
    "name:fits_mailbox": gettext_noop("The name says %(name)s, but the address is at an unrelated domain."),
}


def sentence_of_trait(trait: str, name: str = "") -> str:
    """`name` is the sender's, where the trait is shown beside a message."""
    if name and trait in _WITH_THE_NAME:
        return _(_WITH_THE_NAME[trait]) % {"name": name}
    kind, _colon, value = trait.partition(":")
    sentence = _SENTENCES.get(trait) or _SENTENCES.get(kind)
    return _(sentence) % {"value": value} if sentence else trait
