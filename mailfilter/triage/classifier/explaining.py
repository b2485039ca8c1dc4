"""What today's model and rules make of stored mail, and what it has taught."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mailfilter.bayes.document import without
from mailfilter.deciding import Decision, FolderChoice, Mail, decide
from mailfilter.mail.tokens import all_spellings
from mailfilter.models import ClassifierKind, Lesson, Message
from mailfilter.senders import Facts

from .context import load_context, load_filing
from .reading import stored_mail, stored_tokens


@dataclass(frozen=True, slots=True)
class Teaching:
    """Where a message's label stands with the worker."""

    is_pending: bool
    weight: int | None
    """None if the message has taught nothing; 0 if the model knew it well already."""


def decide_again(owner_id: int, messages: Sequence[Message]) -> dict[int, Decision]:
    """By id. A message that has been deleted meanwhile is left out."""
    if not (mails := stored_mail(messages)):
        return {}
    context = load_context(owner_id, list(mails.values()))
    return {
        one.pk: decide(mails[one.pk], context, filed_in=one.filed_in) for one in messages if one.pk in mails
    }


def explain(message: Message, leave_out: Collection[str] = ()) -> Decision:
    """The verdict, as if the message lacked the words in `leave_out`."""
    mail = stored_mail([message]).get(message.pk, Mail([]))
    if message.is_sent:
        mail = replace(mail, facts=Facts())
    return decide(mail, load_context(message.owner_id, [mail], with_folders=False), leave_out=leave_out)


def explain_folder(message: Message, leave_out: Collection[str] = ()) -> FolderChoice | None:
    tokens = without(stored_tokens([message.pk]).get(message.pk, []), all_spellings(leave_out))
    filing = load_filing(message.owner_id, tokens)
    return filing.choose(tokens, message.from_address) if filing else None


def teaching_of(message: Message) -> Teaching:
    is_pending = message.feedback.filter(learned_at=None).exists()
    lessons = Lesson.objects.filter(message=message, classifier__kind=ClassifierKind.SPAM)
    return Teaching(is_pending, lessons.values_list("weight", flat=True).first())
