"""A stand-in IMAP server whose folders may hold any number of messages, since it makes them up."""

import re
import socketserver
import threading
from collections import defaultdict
from contextlib import contextmanager

from imapclient import IMAPClient

from .mail import ham_mail


class CrowdedServer(socketserver.TCPServer):
    """With a `limit`, it looks only at the newest so many of a command's messages, as RFC 9738 says."""

    def __init__(self, count, *, condstore=False, limit=None):
        super().__init__(("127.0.0.1", 0), _Session)
        self.folders = {"INBOX": list(range(1_000_001, 1_000_001 + count)), "Junk": []}
        self.uid_next, self.modseq, self.changed_at = 1_000_001 + count, 1, {}
        self.flags, self.condstore, self.limit = defaultdict(str), condstore, limit
        self.traffic, self.was_cut_short = [], False

    def deliver(self):
        self.folders["INBOX"].append(self.uid_next)
        self.uid_next += 1

    def set_flags(self, uid, flags):
        self.modseq += 1
        self.flags[uid], self.changed_at[uid] = flags, self.modseq

    @contextmanager
    def client(self):
        thread = threading.Thread(target=self.handle_request, daemon=True)
        thread.start()
        with self, IMAPClient(*self.server_address, ssl=False, timeout=30) as client:
            client.normalise_times = False
            client.login("ann", "secret")
            yield client
        thread.join()


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"* OK ready\r\n")
        for line in self.rfile:
            tag, command, *words = line.decode().replace(" UID ", " ", line.split()[1] == b"UID").split()
            self.code = ""
            lines = getattr(self, command.lower(), lambda *_: [])(*words)
            reply = "".join(f"* {one}\r\n" for one in lines) + f"{tag} OK {self.code}done\r\n"
            self.server.traffic.append((line.decode(), reply))
            self.wfile.write(reply.encode())

    def capability(self):
        server = self.server
        limit = f" MESSAGELIMIT={server.limit}" if server.limit else ""
        return [f"CAPABILITY IMAP4rev1 MOVE{' CONDSTORE' * server.condstore}{limit}"]

    def logout(self):
        return ["BYE"]

    def list(self, *_):
        return [f'LIST () "/" {name}' for name in self.server.folders]

    def examine(self, name):
        server, self.uids = self.server, self.server.folders[name.strip('"')]
        codes = ["UIDVALIDITY 1", f"UIDNEXT {server.uid_next}"]
        codes += [f"HIGHESTMODSEQ {server.modseq}"] * server.condstore
        return [f"{len(self.uids)} EXISTS", *(f"OK [{code}] ." for code in codes)]

    select = examine

    def status(self, name, *_):
        server = self.server
        count = len(server.folders[name.strip('"')])
        modseq = f" HIGHESTMODSEQ {server.modseq}" * server.condstore
        return [f"STATUS {name} (UIDVALIDITY 1 UIDNEXT {server.uid_next} MESSAGES {count}{modseq})"]

    def search(self, *words):
        uids = self.uids
        if "UID" in words:
            uids = self.named(words[words.index("UID") + 1])
        elif words[0][0].isdigit():
            first, _, last = words[0].partition(":")
            uids = uids[int(first) - 1 : int(last or first)]
        uids = self.limited(uids)
        for key, flag in (("DELETED", "\\Deleted"), ("SEEN", "\\Seen"), ("FLAGGED", "\\Flagged")):
            if key in words or f"UN{key}" in words:
                uids = [uid for uid in uids if (flag in self.server.flags[uid]) == (key in words)]
        return [" ".join(["SEARCH", *map(str, uids)])]

    def fetch(self, uid_set, *words):
        since = re.search(r"CHANGEDSINCE (\d+)", " ".join(words))
        for uid in self.limited(self.named(uid_set)):
            if since and self.server.changed_at.get(uid, 0) <= int(since[1]):
                continue
            body = ham_mail(uid).decode().replace("\n", "\r\n")
            size = len(body.encode())
            part = f"BODY[] {{{size}}}\r\n{body}" if "PEEK" in words[0] else f"RFC822.SIZE {size}"
            yield f"1 FETCH (UID {uid} FLAGS ({self.server.flags[uid]}) {part})"

    def move(self, uid_set, _target):
        for uid in self.limited(self.named(uid_set)):
            self.uids.remove(uid)
        return []

    def named(self, uid_set):
        if ":" in uid_set:
            first, last = map(int, uid_set.replace("*", str(self.server.uid_next)).split(":"))
            return [uid for uid in self.uids if first <= uid <= last]
        return sorted(set(map(int, uid_set.split(","))).intersection(self.uids))

    def limited(self, uids):
        limit = self.server.limit
        if not limit or len(uids) <= limit:
            return uids
        self.server.was_cut_short, self.code = True, f"[MESSAGELIMIT {limit} {uids[-limit]}] "
        return uids[-limit:]
