import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.sites import scratch_folder
from tests.support.services import free_port, is_listening, wait_for

PLUGINS = """
loadplugin Mail::SpamAssassin::Plugin::Check
loadplugin Mail::SpamAssassin::Plugin::Bayes
"""
RULES = """
bayes_path {folder}/bayes
bayes_auto_learn 0
bayes_auto_expire 0
dns_available no
util_rb_tld com net org
body BAYES_HAM eval:check_bayes('0.00', '0.40')
body BAYES_SPAM eval:check_bayes('0.60', '1.00')
score BAYES_HAM -5
score BAYES_SPAM 5
"""


@contextmanager
def running_spamassassin(lessons: Mapping[str, Path]) -> Iterator[int]:
    """The port of a spamd with Bayes alone and no network tests, which has learned each label's folder."""
    with scratch_folder() as folder:
        for name, file, text in (("site", "plugins.pre", PLUGINS), ("rules", "bayes.cf", RULES)):
            (folder / name).mkdir()
            (folder / name / file).write_text(text.format(folder=folder))
        shared = ["--local", f"--configpath={folder}/rules", f"--siteconfigpath={folder}/site"]
        for label, messages in lessons.items():
            learn = ["sa-learn", *shared, f"--prefspath={folder}/prefs", f"--{label}", str(messages)]
            subprocess.run(learn, check=True, stdout=subprocess.DEVNULL)
        port = free_port()
        command = ["spamd", *shared, f"--listen=127.0.0.1:{port}", "--nouser-config", "--syslog=null"]
        # By default a child is replaced after 200 requests, which would count against it.
        command += ["--max-conn-per-child=100000"]
        if os.geteuid() == 0:
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, "nobody")
            command += ["--username=nobody", "--groupname=nogroup"]
        log = folder / "log"
        with log.open("wb") as errors, subprocess.Popen(command, stderr=errors) as process:
            try:
                wait_for(lambda: is_listening(port) or process.poll() is not None, 120)
                if process.poll() is not None:
                    raise RuntimeError(f"SpamAssassin's spamd did not start:\n{log.read_text()}")
                yield port
            finally:
                process.terminate()
