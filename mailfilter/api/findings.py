"""What the checks on a sender found."""

from rest_framework import serializers

from mailfilter.senders import Check, Finding
from mailfilter.triage.classifier.sentences import sentence_of


def described(finding: Finding) -> dict[str, object]:
    return {"name": finding.check.value, "weight": finding.weight, "sentence": sentence_of(finding)}


class CheckSerializer(serializers.Serializer[Finding]):
    name = serializers.ChoiceField([check.value for check in Check], help_text="Its term is `check:NAME`.")
    weight = serializers.FloatField(help_text="In log-odds; positive is towards spam.")
    sentence = serializers.CharField(help_text="For people. It may quote the sender, so show it as text.")

    def to_representation(self, instance: Finding) -> dict[str, object]:
        return described(instance)
