"""compose.yaml, the images and the workflow: linted, and each service run as Compose would run it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from sql_market_agent.agents.models import EMBEDDED
from sql_market_agent.agents.small.weights import fetch_weights, stored_weights
from sql_market_agent.settings import PREFIX, Settings
from tests.stack import ROOT, Stack, program, services, steps

PASSWORD_FILE = "/secrets/pgpass"


@pytest.mark.parametrize(
    "command",
    [
        "dockerfile-utils lint docker/Dockerfile",
        "shellcheck docker/start-postgres docker/start-jupyter .ci/run",
        "actionlint .github/workflows/ci.yml",
    ],
)
def test_linters_have_nothing_to_say(command):
    name, *arguments = command.split()
    linted = subprocess.run([program(name), *arguments], cwd=ROOT, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout + linted.stderr) == (0, "")


def test_with_no_dotenv_only_the_app_is_published_and_nothing_is_privileged(tmp_path):
    every = services(tmp_path)
    usual = {name: service for name, service in every.items() if "profiles" not in service}
    assert {name: "ports" in service for name, service in usual.items()} == {
        "app": True,
        "postgres": False,
        "scheduler": False,
    }
    for service in every.values():
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        assert {volume["type"] for volume in service["volumes"]} == {"volume"}
        assert (service["cap_drop"], service["security_opt"]) == (["ALL"], ["no-new-privileges:true"])
        assert not {"cap_add", "privileged", "user", "network_mode"} & service.keys()
        assert dict(steps(service["build"]["target"]))["USER"] == "999:999"
    images = re.findall(r"^FROM (\S+:\S+)", (ROOT / "docker/Dockerfile").read_text(), re.M)
    assert [bool(re.search(r":\d+\.\d+", image)) for image in images] == [True, True]


def test_dotenv_reaches_only_what_needs_it_and_never_an_image(tmp_path):
    every = services(tmp_path, "OPENAI_API_KEY=sk-1\nMARKET_AGENT_DATABASE_URL=sqlite:///mine.db\nAPP_PORT=9000")
    assert {name for name, service in every.items() if "sk-1" in json.dumps(service)} == {"app", "jupyter"}
    assert "mine.db" not in json.dumps(every)
    assert every["app"]["ports"][0]["published"] == "9000"
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    copies = [rest.split() for stage in ("build", "app", "database") for verb, rest in steps(stage) if verb == "COPY"]
    copied = {word.split("/")[0] for words in copies for word in words[:-1] if word[0] not in "-/"}
    assert (rules[0], rules[-1]) == ("*", "**/.env")
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied


def test_the_example_dotenv_sets_nothing_and_names_only_real_settings():
    lines = (ROOT / ".env.example").read_text().splitlines()
    assert all(line.startswith("#") for line in lines if line)
    named = {found[1].lower() for line in lines if (found := re.match(rf"#{PREFIX}(\w+)=", line))}
    assert {"contact", "users"} <= named <= Settings.model_fields.keys()


@pytest.fixture(scope="module")
def stack():
    stack = Stack()
    try:
        stack.build("build")
        for name in ("postgres", "app", "scheduler"):
            stack.start(name)
        yield stack
    finally:
        stack.close()


def password(stack):
    return Path(stack.place(PASSWORD_FILE)).read_text().strip().rpartition(":")[2]


def connect(stack, user="market", guess=None):
    address = f"postgresql://127.0.0.1:{stack.ports['5432']}/market"
    return psycopg.connect(address, user=user, password=guess or password(stack))


def ask(stack, question):
    return json.loads(stack.execute("app", "market-agent", "ask", "--json", question).stdout)


@pytest.mark.browser
def test_the_app_answers_in_a_browser_and_keeps_the_chat_in_postgres(stack):
    program("chromium")
    url = stack.place("http://127.0.0.1:8501")
    subprocess.run([sys.executable, ROOT / "docker/ask.py", url], check=True)
    with connect(stack) as connection:
        assert connection.execute("SELECT title FROM threads WHERE title LIKE '/calculator%'").fetchall()
    assert httpx.get(url, headers={"Host": "app"}).status_code == 400
    app = psutil.Process(stack.running["app"].pid)
    assert [found.laddr.ip for found in app.net_connections() if found.status == "LISTEN"] == ["0.0.0.0"]
    assert "CapEff:\t0000000000000000" in Path(f"/proc/{app.pid}/status").read_text()


def test_postgres_has_no_known_password_and_the_app_is_no_superuser(stack):
    assert "market_reader_" in str(ask(stack, "/sql SELECT current_user AS who")["tables"])
    assert len(password(stack)) == 64
    with connect(stack) as connection:
        roles = dict(connection.execute("SELECT rolname, rolsuper FROM pg_roles WHERE rolcanlogin").fetchall())
    assert sorted(name[:13] for name, is_super in roles.items() if not is_super) == ["market", "market_reader"]
    for role in roles:
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            connect(stack, role, guess=role)
    assert password(stack) not in "".join(map(stack.log, stack.running))


def test_the_sandbox_works_unprivileged_and_no_question_reads_the_secrets(stack):
    assert password(stack) in stack.execute("app", "cat", PASSWORD_FILE).stdout
    assert "PermissionError" in ask(stack, f"/python open('{PASSWORD_FILE}').read()")["error"]
    assert "attached" in ask(stack, f"/filing source={PASSWORD_FILE}")["error"]


def test_a_new_password_and_a_restart_lose_nothing_and_a_backup_restores(stack):
    thread, before = ask(stack, "/calculator 6 * 7")["thread"], password(stack)
    assert stack.execute("app", "market-agent", "backup", "/data/backup.db").returncode == 0
    stack.execute("postgres", "rm", PASSWORD_FILE)
    stack.stop("postgres")
    stack.start("postgres")
    assert password(stack) != before
    assert stack.running["scheduler"].poll() is None
    with connect(stack) as connection:
        assert connection.execute("DELETE FROM threads WHERE id = %s", [thread]).rowcount == 1
    assert stack.execute("app", "market-agent", "restore", "--replace", "/data/backup.db").returncode == 0
    assert stack.execute("app", "market-agent", "ask", "--thread", thread, "/calculator r1 + 1").returncode == 0


def test_jupyterlab_needs_its_token_and_reaches_the_same_database(stack):
    stack.build("build-jupyter", after="build")
    stack.start("jupyter")
    url, token = stack.place("http://127.0.0.1:8888/api"), stack.execute("jupyter", "cat", "/notebooks/.token").stdout
    assert httpx.get(f"{url}/contents").status_code == 403
    assert httpx.post(f"{url}/kernels", headers={"Authorization": f"token {token}"}, timeout=60).status_code == 201
    assert len(token) == 64
    assert token not in stack.log("jupyter")
    code = "from sql_market_agent import Assistant; print(Assistant().market().database.engine.name)"
    assert stack.execute("jupyter", "python", "-c", code).stdout == "postgresql\n"
    stack.stop("jupyter")


@pytest.mark.model
def test_the_model_server_answers(stack, tmp_path):
    name = EMBEDDED.removeprefix("local:")
    shutil.copyfile(stored_weights(name) or fetch_weights(name, lambda _: None), stack.place("/models/small.gguf"))
    Path(stack.place("/models/small.gguf")).chmod(0o644)
    stack.start("model", services(tmp_path, "SERVED_MODEL=/models/small.gguf")["model"])
    asked = {"model": "local", "messages": [{"role": "user", "content": "Hello."}], "max_tokens": 2}
    reply = httpx.post(stack.place("http://127.0.0.1:8080/v1/chat/completions"), json=asked, timeout=300)
    assert reply.json()["choices"][0]["message"]["content"]
    assert httpx.get(stack.place("http://127.0.0.1:8080/slots")).is_error
    stack.stop("model")
