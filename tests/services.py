"""Stand-ins for Wikipedia, Wikidata and CN-DBpedia on loopback. They answer as the services' docs say."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def item(key, labels, classes=(), **sitelinks):
    claims = [{"mainsnak": {"datavalue": {"value": {"numeric-id": number}}}} for number in classes]
    return {
        "id": key,
        "type": "item",
        "labels": {tag: {"language": tag, "value": value} for tag, value in labels.items()},
        "claims": {"P31": claims},
        "sitelinks": {site: {"site": site, "title": title} for site, title in sitelinks.items()},
    }


class Services:
    """`pages` are in order of popularity. `replies` holds (status, headers, body) to send first."""

    def __init__(self):
        self.pages, self.redirects, self.items, self.names = {}, {}, {}, {}
        self.replies, self.requests = [], []
        self.open = threading.Event()
        self.open.set()
        services = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                query = dict(parse_qsl(url.query))
                services.requests.append(query | {"path": url.path, "agent": self.headers["User-Agent"]})
                services.open.wait(30)
                status, headers, body = (
                    services.replies.pop(0)
                    if services.replies
                    else (200, {}, services.answer(url.path, query))
                )
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *arguments: None
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.addresses = {
            "WIKIPEDIA_API": url + "/{language}",
            "WIKIDATA_API": f"{url}/wikidata",
            "CNDBPEDIA_API": f"{url}/cn",
        }

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.open.set()
        self.server.shutdown()
        self.server.server_close()

    def page(self, title, key=None, description=None, english=None, lists=None):
        page = {"pageid": len(self.pages) + 1, "ns": 0, "title": title}
        page["pageprops"] = ({"wikibase_item": key} if key else {}) | (
            {"disambiguation": ""} if lists else {}
        )
        page["terms"] = {"description": [description]} if description else {}
        page["langlinks"] = [{"lang": "en", "title": english}] if english else []
        page["links"] = [{"ns": 0, "title": entry} for entry in sorted(lists or ())]
        self.pages[title] = page

    def answer(self, path, query):
        if path.startswith("/cn/"):
            known = [["DESC", "…"]] if any(query["q"] in ids for ids in self.names.values()) else []
            return {
                "status": "ok",
                "ret": self.names.get(query["q"], []) if path.endswith("ment2ent") else known,
            }
        asked = (query.get("ids") or query.get("titles") or "").split("|")
        if len(asked) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        if query["action"] == "wbgetentities":
            return {"entities": {key: self.items.get(key, {"id": key, "missing": ""}) for key in asked}}
        if query["action"] == "wbsearchentities":
            labels = {
                key: [label["value"] for label in found["labels"].values()]
                for key, found in self.items.items()
            }
            return {"search": [{"id": key} for key in labels if query["search"] in labels[key]]}
        return self.query(query, asked)

    def query(self, query, titles):
        if generator := query.get("generator"):
            wanted = (query.get("gpssearch") or query["gsrsearch"]).lower()
            matches = str.startswith if generator == "prefixsearch" else str.__contains__
            titles = [title for title in {**self.pages, **self.redirects} if matches(title.lower(), wanted)]
            titles = titles[: int(query.get("gpslimit") or query["gsrlimit"])]
        pages, moves = {}, []
        for index, title in enumerate(titles, 1):
            rank = {"index": index} if generator else {}
            if title in self.redirects and "redirects" in query:
                target, _, fragment = self.redirects[title].partition("#")
                moves.append(
                    {"from": title, "to": target} | rank | ({"tofragment": fragment} if fragment else {})
                )
                title = target
            pages.setdefault(title, self.pages.get(title, {"ns": 0, "title": title, "missing": True}) | rank)
        return {
            "batchcomplete": True,
            "query": {"redirects": moves, "pages": [pages[title] for title in sorted(pages)]},
        }
