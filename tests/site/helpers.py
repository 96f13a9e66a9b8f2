"""People who use the site through HTTP, and its commands."""

import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.runner import job_run
from tests.support import as_bytes, jsonl

CORPUS = "/api/corpora/news"


def run_jobs():
    while job := Job.objects.filter(state="queued").order_by("created_at").first():
        job_run(job_id=job.pk)


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return json.loads(output.getvalue()) if "--json" in arguments else output.getvalue()


class Person(Client):
    def __init__(self, name, **fields):
        super().__init__()
        self.user = User.objects.create_user(name, **fields)
        self.force_login(self.user)

    def api(self, method, path, body=None, *, status=None):
        data = "" if body is None else json.dumps(body)
        response = self.generic(method, path, data, content_type="application/json")
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json() if response.content else None

    def job(self, path, body=None):
        job = self.api("POST", path, body)
        run_jobs()
        return self.api("GET", f"/api/jobs/{job['id']}")

    def take(self):
        layer = self.api("POST", f"{CORPUS}/next")["layer"]
        return layer and Layer(self, layer)


class Layer:
    def __init__(self, person, pk):
        self.person, self.pk, self.url = person, pk, f"/api/layers/{pk}"
        self.text = person.api("GET", self.url)["text"]

    @property
    def mentions(self):
        return self.person.api("GET", self.url)["mentions"]

    def edit(self, before=None, after=None, status=None, **fields):
        changes = [{"before": before, "after": after}] if before or after else []
        body = {"revision": self.text["revision"], "changes": changes, **fields}
        return self.person.api("POST", f"{self.url}/edits", body, status=status)

    def candidates(self, query, **options):
        return self.person.get(f"{self.url}/candidates", {"q": query, **options}).json()

    def finish(self, *mentions):
        for mention in mentions:
            self.edit(after=mention)
        self.person.api("POST", f"{self.url}/finish")
        return self


class Team:
    """The corpus "news" with its owner."""

    def __init__(self, owner):
        self.owner = owner
        owner.api("POST", "/api/corpora", {"name": "News"})

    def join(self, name, role="annotator"):
        person = Person(name)
        key = self.owner.api("POST", f"{CORPUS}/invitations", {"role": role})["key"]
        person.api("POST", f"/api/invitations/{key}/accept")
        return person

    def settings(self, **changes):
        self.owner.api("PATCH", f"{CORPUS}/settings", changes)
        run_jobs()

    def upload(self, files, run=True, **options):
        uploads = [SimpleUploadedFile("file", as_bytes(content)) for content in files.values()]
        response = self.owner.post(
            f"{CORPUS}/imports", {"files": uploads, "paths": "\n".join(files), **options}
        )
        assert response.status_code == 202, response.content
        if run:
            run_jobs()
        return self.owner.api("GET", f"{CORPUS}/imports/{response.json()['id']}")

    def add(self, *documents):
        result = self.upload({"in.jsonl": jsonl(*documents)})
        assert result["state"] == "done", result

    def download(self, **options):
        job = self.owner.job(f"{CORPUS}/exports", options)
        return self.owner.get(job["download"]).getvalue()

    def documents(self, **options):
        return [json.loads(line) for line in self.download(**options).splitlines()]

    def gold(self):
        return self.documents()[0]["texts"][0].get("mentions")

    def gold_layer(self):
        layers = self.owner.api("GET", f"{CORPUS}/layers?size=500")["results"]
        return Layer(self.owner, next(layer["id"] for layer in layers if layer["kind"] == "gold"))

    def disputes(self, query=""):
        return self.owner.api("GET", f"{CORPUS}/disputes{query}")["results"]
