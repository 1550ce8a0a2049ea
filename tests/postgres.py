"""A throwaway Postgres server."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def find_programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    return Path(found[0]).parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, programs):
        self.programs, self.port = programs, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}"
        self.folder = tempfile.mkdtemp(prefix="postgres")
        self.user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-D", self.folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self.control("start")

    def control(self, action):
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300"
        self._run("pg_ctl", action, "-D", self.folder, "-l", f"{self.folder}/log", "-o", options, "-m", "fast", "-w")

    def close(self):
        self.control("stop")
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        subprocess.run([self.programs / program, *arguments], user=self.user, cwd="/", check=True, capture_output=True)
