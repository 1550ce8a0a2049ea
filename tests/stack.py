"""The services of compose.yaml, run with no Docker engine.

Commands and environments are Compose's own, and packages are installed by the Dockerfile's own steps. Only places
change: a volume becomes a folder, a port a free one, and a service's name this machine.
"""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.postgres import find_programs, free_port

ROOT = Path(__file__).parents[1]
FOLDERS = ("/var/lib/postgresql/data", "/secrets", "/data", "/models", "/notebooks", "/tmp", "/opt/venv", "/source")
PATIENCE = 300  # only a failure waits this long


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def services(folder, dotenv=None):
    """What Compose makes of compose.yaml in `folder`, with every profile."""
    shutil.copy(ROOT / "compose.yaml", folder)
    if dotenv:
        (folder / ".env").write_text(dotenv)
    command = [program("docker-compose"), "--profile", "*", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder, env={}))["services"]


def steps(stage):
    """The Dockerfile's instructions up to the end of a stage, each as its verb and the rest."""
    text = (ROOT / "docker" / "Dockerfile").read_text().replace("\\\n", "")
    found = re.search(rf"^FROM (\S+) AS {stage}\n(.*?)(?=^FROM|\Z)", text, re.M | re.S)
    return [*steps(found[1]), *re.findall(r"^([A-Z]+) (.*)", found[2], re.M)] if found else []


def image_environment(stage):
    return dict(pair.split("=") for verb, rest in steps(stage) if verb == "ENV" for pair in rest.split())


class Stack:
    def __init__(self):
        programs = find_programs() or pytest.skip("Postgres is not installed")
        self.root = Path(tempfile.mkdtemp(prefix="stack"))
        self.root.chmod(0o755)
        self.services = services(self.root)
        self.ports = {port: str(free_port()) for port in ("5432", "8080", "8501", "8888")}
        self.running = {}
        self._path = f"{self.root}/bin:{programs}:/usr/bin:/bin"
        nobody = pwd.getpwnam("nobody")
        self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}
        self._unprivileged = [program("setpriv"), "--no-new-privs"]
        shutil.copytree(ROOT / "docker", self.root / "bin")
        for folder in map(Path, map(self.place, FOLDERS[:-2])):
            folder.mkdir(mode=0o700, parents=True)
            os.chown(folder, self._user.get("user", -1), -1)

    def place(self, text):
        text = re.sub(rf"(?<![\w/])({'|'.join(FOLDERS)})\b", rf"{self.root}\1", text)
        text = text.replace("@postgres/", "@127.0.0.1/")
        return re.sub(r"(^|:)(\d{4})\b", lambda found: found[1] + self.ports[found[2]], text)

    def build(self, stage, after=None):
        """Install what a stage installs. This machine's Python and uv stand in for the image's."""
        source = Path(self.place("/source"))
        source.mkdir(exist_ok=True)
        uv = Path(os.environ.get("UV") or program("uv"))
        environment = os.environ | {name: self.place(value) for name, value in image_environment(stage).items()}
        environment |= {"PATH": f"{uv.parent}:{os.environ['PATH']}", "UV_NO_CACHE": "0"}
        environment["UV_PYTHON"] = "/usr/bin/python3" if self._user else sys.executable  # root's own may be private
        for verb, rest in steps(stage)[len(steps(after)) :]:
            if verb == "COPY":
                subprocess.run(["cp", "-r", *rest.split()[:-1], source], cwd=ROOT, check=True)
            elif verb == "RUN" and rest.startswith("uv "):
                for command in map(self.place, rest.split("&&")):
                    # Only the first makes the environment. The rest must install into it.
                    python = {} if "uv venv" in command else {"UV_PYTHON": self.place("/opt/venv")}
                    subprocess.run(command, shell=True, cwd=source, env=environment | python, check=True, umask=0o022)

    def start(self, name, service=None):
        """Start a service, and wait until its own health check passes."""
        service = service or self.services[name]
        with (self.root / f"{name}.log").open("a") as log:
            process = self.running[name] = self._spawn(service, service["command"], stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while self.execute(name, *service["healthcheck"]["test"][1:]).returncode:
            assert process.poll() is None, self.log(name)
            assert time.monotonic() < deadline, self.log(name)
            time.sleep(0.5)

    def execute(self, name, *command):
        """As `docker compose exec`."""
        process = self._spawn(self.services[name], command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        return subprocess.CompletedProcess(command, process.returncode, output)

    def stop(self, name):
        process = self.running.pop(name)
        process.send_signal(signal.SIGINT if name == "postgres" else signal.SIGTERM)
        process.wait(PATIENCE)

    def log(self, name):
        return (self.root / f"{name}.log").read_text()

    def close(self):
        for name in reversed([*self.running]):
            self.stop(name)
        shutil.rmtree(self.root)

    def _spawn(self, service, command, **output):
        stage = service["build"]["target"]
        given = {"PATH": "$PATH"} | image_environment(stage) | service.get("environment", {})
        environment = {name: self.place(value) for name, value in given.items()} | {"PGPORT": self.ports["5432"]}
        environment["PATH"] = environment["PATH"].replace("$PATH", self._path)
        folder = self.place(dict(steps(stage)).get("WORKDIR", "/"))
        command = [*self._unprivileged, *map(self.place, command)]
        return subprocess.Popen(command, env=environment, cwd=folder, text=True, **self._user, **output)
