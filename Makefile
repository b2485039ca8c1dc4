PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder
# A site is several processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-postgresql lint lock messages bench bench-speed starter

run: .venv/installed
	@exec $(BIN)/python manage.py serve $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

test-quick: .venv/installed-dev
	$(PYTEST) --numprocesses auto -m "not server and not slow" $(ARGS)

# The tests in which the database or the broker can make a difference. Slow ones run only if they are named.
ON_POSTGRESQL := api triage web faults releases/test_releases.py browser/test_search.py \
	test_admin.py management/test_counts_commands.py gateways/test_imap_sync.py gateways/test_lmtp_delivery.py
SLOW_ON_POSTGRESQL := schemathesis or test_search or eight_clients or 1.1.0

test-postgresql: .venv/installed-dev
	$(BIN)/python -m tests.support.postgres $(PYTEST) $(ON_POSTGRESQL:%=tests/%) \
		-k "not (slow or server or plots) or imap_sync or $(SLOW_ON_POSTGRESQL)" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Pins what the .txt files allow, keeping present versions where it can. ARGS=--upgrade takes the newest.
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock"

lock: .venv/installed-dev
	$(LOCK) $(ARGS) requirements.txt --output-file requirements.lock
	$(LOCK) $(ARGS) requirements-dev.txt --constraint requirements.lock --output-file requirements-dev.lock
	$(LOCK) $(ARGS) requirements-ldap.txt --constraint requirements-dev.lock --output-file requirements-ldap.lock

NEED_CORPORA = $(or $(CORPORA),$(error Give CORPORA=path, as docs/benchmarks.md describes))

bench: bench-speed
	$(BIN)/python -m benchmarks.accuracy "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.checks "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.filing "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.good_mail "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.first_day "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.categories "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.newcomer "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.sharing_cost "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.fairness "$(NEED_CORPORA)"
	$(BIN)/python -m benchmarks.peer_accuracy "$(NEED_CORPORA)"

bench-speed: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed "$(NEED_CORPORA)" $(ARGS)

starter: .venv/installed
	$(BIN)/python -m starter "$(NEED_CORPORA)"

# Needs GNU gettext. The compiled catalogue is committed, so that users do not.
messages: .venv/installed
	$(BIN)/python manage.py makemessages --locale ja --no-location --no-obsolete --no-wrap \
		--ignore .venv --ignore tests --ignore benchmarks --ignore data
	$(BIN)/python manage.py compilemessages --locale ja --ignore .venv

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mailfilter needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.lock | $(BIN)/pip
	@echo "Installing the dependencies into .venv, which takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.lock
	@touch $@

.venv/installed-dev: requirements-dev.lock .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.lock
	@touch $@
