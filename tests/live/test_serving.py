"""`serve` as a process: installed from a wheel, killed, and on a team's PostgreSQL and Redis."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.live.helpers import Caller, Site, eventually, program
from tests.support import ROOT, document, mention, nif_phrases


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def postgres():
    programs = Path(program("initdb", "/usr/lib/postgresql/*/bin/initdb")).resolve().parent
    folder, port = tempfile.mkdtemp(), free_port()
    how = {"check": True, "stdout": subprocess.DEVNULL, "cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(folder, "nobody")
        how["user"] = "nobody"
    subprocess.run([programs / "initdb", "-D", "db", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], **how)
    options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
    subprocess.run([programs / "pg_ctl", "-D", "db", "-l", "log", "-o", options, "-w", "start"], **how)
    yield f"postgres://test@127.0.0.1:{port}/postgres"
    subprocess.run([programs / "pg_ctl", "-D", "db", "-m", "immediate", "stop"], **how)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def redis():
    port = free_port()
    arguments = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as server:
        eventually(lambda: listening(port))
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()


@pytest.mark.parametrize("setup", ["one machine", "team server"])
def test_volunteers_working_at_once_fill_each_text_exactly(setup, request, tmp_path):
    services = {}
    if setup == "team server":
        services = {
            "DATABASE_URL": request.getfixturevalue("postgres"),
            "REDIS_URL": request.getfixturevalue("redis"),
        }
    with Site(tmp_path, **services) as site:
        owner = Caller(site, site.setup_url, "owner")
        slug = owner.corpus(*(document(str(number), "Paris") for number in range(12)))
        link = owner.api("POST", f"corpora/{slug}/invitations")["url"]

        def work(person):
            while layer := person.api("POST", f"corpora/{slug}/next")["layer"]:
                revision = person.api("GET", f"layers/{layer}")["text"]["revision"]
                changes = [{"after": mention(0, 5, wikidata="Q90")}]
                person.api("POST", f"layers/{layer}/edits", {"revision": revision, "changes": changes})
                person.api("POST", f"layers/{layer}/finish")

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, [Caller(site, link, f"volunteer-{number}") for number in range(6)]))
        (progress,) = owner.api("GET", f"corpora/{slug}/progress")["languages"]
        assert (progress["finished"], progress["settled"]) == (36, 12)
        assert len(nif_phrases(owner.download(slug, format="nif"))) == 12


def test_the_site_tests_pass_on_postgresql(postgres):
    arguments = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/site"]
    # These are slow, and ask the database nothing that the others do not.
    arguments += ["-k", "not (private_corpus or publishing_shows or encoder or voxel or crowd or latex)"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    environment["TEST_DATABASE_URL"] = postgres
    result = subprocess.run(arguments, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-5000:]


def test_an_import_is_finished_after_the_server_is_killed(tmp_path):
    site = Site(tmp_path)
    with site:
        owner = Caller(site, site.setup_url, "owner")
        slug = owner.api("POST", "corpora", {"name": "big"})["slug"]
        job = owner.upload(slug, *(document(str(number), "Paris is big.") for number in range(20_000)))
        eventually(lambda: owner.api("GET", f"jobs/{job['id']}")["done"])
        children = psutil.Process(site.process.pid).children(recursive=True)
        site.process.kill()
        eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    with site:
        assert not site.setup_url
        owner.wait(job)
        assert owner.api("GET", f"corpora/{slug}/documents?size=1")["count"] == 20_000


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        arguments = [sys.executable, ROOT / "manage.py", "serve", "--port", str(busy.getsockname()[1])]
        result = subprocess.run(
            arguments, env=Site(tmp_path).environment, capture_output=True, text=True, timeout=60
        )
    assert (result.returncode, "Cannot listen" in result.stderr) == (1, True)


def test_the_wheel_serves_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = ["install", "-q", "--no-index", "--no-deps", next(tmp_path.glob("*.whl"))]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # The dependencies are borrowed from this environment, whose own link to the checkout is not followed.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    (tmp_path / "home").mkdir()
    with Site(tmp_path / "home", command=[tmp_path / "env/bin/parallink"]) as site:
        owner = Caller(site, site.setup_url, "owner")
        slug = owner.api("POST", "sample")["slug"]
        assert nif_phrases(owner.download(slug, format="nif"))
        stylesheet = owner.get(f"{site.url}/c/{slug}/").text.split('stylesheet" href="')[1].split('"')[0]
        assert "--accent" in owner.get(site.url + stylesheet).text
    assert (tmp_path / "home/secret-key").stat().st_mode & 0o077 == 0
