"""Where a message stands: its labels and its place. Every correction is a change of standing."""

from collections.abc import Container
from dataclasses import dataclass, replace

from mailfilter.deciding import place_for
from mailfilter.models import ClassifierKind, Label, Message, Place, Verdict

NO_FOLDER = "none"
"""The folder classifier's class for mail that the user took out of a folder."""

LABEL_FIELDS: dict[str, str] = {
    ClassifierKind.SPAM: "label",
    ClassifierKind.FOLDER: "folder_label",
    ClassifierKind.CATEGORY: "category_label",
}
"""The field of a message that holds each classifier's label."""


@dataclass(frozen=True, slots=True)
class Standing:
    label: str
    folder_label: str
    place: str
    folder_id: int | None
    is_placed: bool
    snoozed_until: str | None = None
    """In ISO 8601, as a step stores it. Any move ends a snooze."""
    # Steps that earlier releases stored have neither.
    category: str = ""
    category_label: str = ""

    @classmethod
    def of(cls, message: Message) -> "Standing":
        until = message.snoozed_until.isoformat() if message.snoozed_until else None
        return cls(
            message.label,
            message.folder_label,
            message.place,
            message.folder_id,
            message.is_placed,
            until,
            message.category,
            message.category_label,
        )

    @classmethod
    def of_deleted(cls, label: str = "") -> "Standing":
        return cls(label, "", Place.TRASH, None, is_placed=True)

    @property
    def labels(self) -> tuple[str, str]:
        return self.label, self.folder_label

    @property
    def where(self) -> tuple[str, int | None]:
        return self.place, self.folder_id

    def among(self, folder_ids: Container[int]) -> "Standing":
        """As the deleting of all other folders has left it."""
        is_gone = self.folder_label.isdigit() and int(self.folder_label) not in folder_ids
        standing = replace(self, folder_label="") if is_gone else self
        if self.folder_id and self.folder_id not in folder_ids:
            return standing.at(Place.INBOX)
        return standing

    def fit_for(self, message: Message) -> "Standing":
        """Sent mail takes no label and stays out of the filter's lists. No other mail is in Sent."""
        if message.is_sent:
            standing = self.at(Place.SENT) if self.place in map(place_for, Verdict) else self
            return replace(standing, label="", folder_label="", is_placed=True).categorised("")
        return self.at(place_for(self.label or message.verdict)) if self.place == Place.SENT else self

    def at(self, place: str, folder_id: int | None = None, *, is_placed: bool = True) -> "Standing":
        return replace(self, place=place, folder_id=folder_id, is_placed=is_placed, snoozed_until=None)

    def snoozed(self, until: str) -> "Standing":
        return replace(self.at(Place.ARCHIVE), snoozed_until=until)

    def labelled(self, label: str) -> "Standing":
        if label == Label.SPAM:
            return replace(self.at(Place.SPAM), label=label, folder_label="")
        if self.place in (Place.SPAM, Place.UNSURE):
            return replace(self.at(Place.INBOX), label=label)
        return replace(self, label=label, is_placed=True)

    def categorised(self, category: str) -> "Standing":
        return replace(self, category=category, category_label=category)

    def unlabelled(self, verdict: str) -> "Standing":
        """Mail that is in its list because of the label goes back to where the verdict puts it."""
        if not self.label:
            return self
        if self.place == place_for(self.label):
            return replace(self.at(place_for(verdict), is_placed=False), label="")
        return replace(self, label="")

    def restored(self, verdict: str, earlier: "Standing | None" = None) -> "Standing":
        """`earlier` is how it stood before it was put away. A rule's filing leaves no label to go by."""
        if self.place not in (Place.TRASH, Place.ARCHIVE):
            return self
        if self.snoozed_until and earlier and earlier.labels == self.labels:
            return self.at(*earlier.where)
        if self.folder_label not in ("", NO_FOLDER):
            return self.at(Place.FOLDER, int(self.folder_label))
        if earlier and earlier.folder_id and self.label != Label.SPAM:
            return self.at(*earlier.where)
        return self.at(place_for(self.label or verdict))

    def moved(self, place: str, folder_id: int | None) -> "Standing":
        """Spam, the Inbox and a folder say what a message is. Archive and Trash only put it away."""
        if place == Place.SPAM:
            return self.labelled(Label.SPAM)
        if place == Place.FOLDER:
            return replace(self.at(place, folder_id), label=Label.HAM, folder_label=str(folder_id))
        if place != Place.INBOX:
            return self.at(place)
        was_suspect = self.place in (Place.SPAM, Place.UNSURE) or self.label == Label.SPAM
        return replace(
            self.at(place),
            label=Label.HAM if was_suspect else self.label,
            folder_label=NO_FOLDER if self.place == Place.FOLDER or self.folder_label else "",
        )
