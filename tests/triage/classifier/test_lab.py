import json
from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from mailfilter import tasks
from mailfilter.models import LabRun, Lease, SiteEvent
from mailfilter.triage.classifier import lab
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.transfer import samples
from tests.support.counts import stored_counts
from tests.support.mail import train


def requested(owner):
    lab.request_run(owner)
    return LabRun.objects.get(owner=owner)


def test_the_figures_are_those_of_evaluate_and_the_model_is_untouched(owner, tmp_path, capsys):
    samples.add_samples(owner)
    counts = stored_counts(owner)
    tasks.run_lab(requested(owner).pk)
    trials = lab.LabResults.of(LabRun.objects.get()).trials
    labels = lab.LabMail.of(owner.pk).labels
    for message_id, _ in labels:
        (tmp_path / str(message_id)).write_bytes(original_bytes(message_id))
    (tmp_path / "index").write_text("".join(f"{label} {message_id}\n" for message_id, label in labels))
    assert len(trials) == 4 and stored_counts(owner) == counts
    for name, trial in trials.items():
        call_command("evaluate", tmp_path / "index", "--model", name, "--json")
        printed = json.loads(capsys.readouterr().out)
        assert trial.summary["one_minus_roca_percent"] == printed["one_minus_roca_percent"]
        assert trial.summary["overall"]["unsure"]["count"] == printed["overall"]["unsure"]["count"]


def test_too_little_mail_starts_no_run_and_the_page_says_how_much_is_needed(client, owner):
    train(owner, each=9)
    client.force_login(owner)
    page = client.post("/model/lab/", follow=True).text
    assert "It needs 10 spam and 10 ham, and has 9 spam and 9 ham." in page and not LabRun.objects.exists()


def test_a_run_is_taken_up_again_only_once_its_worker_has_gone_quiet(owner):
    train(owner, each=10)
    run = requested(owner)
    LabRun.objects.update(status="running", attempts=1)
    Lease.objects.create(job=lab.LAB.name, subject_id=run.pk, held_until=timezone.now() + timedelta(hours=1))
    tasks.run_lab(run.pk)
    assert LabRun.objects.get().status == "running"
    Lease.objects.update(held_until=timezone.now())
    tasks.run_lab(run.pk)
    assert LabRun.objects.get().status == "done"


def test_the_page_gives_advice_while_the_worker_is_silent(client, owner):
    train(owner, each=10)
    client.force_login(owner)
    page = client.post("/model/lab/", follow=True).text
    assert "Ask your administrator" in page and "goes on learning" not in page
    SiteEvent.objects.create(name=SiteEvent.Name.SWEPT, happened_at=timezone.now())
    assert "Ask your administrator" not in client.get("/model/lab/").text
