from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from knowledge.entities import Entity
from knowledge.index.summary import IndexSummary
from knowledge.services import IndexOrder, index_make
from knowledge.shelf import index_delete, index_named, index_names
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Build, import, search, list or remove local knowledge bases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, summary: str) -> ArgumentParser:
            added = actions.add_parser(name, help=summary, description=summary)
            if name != "list":
                added.add_argument(
                    "name", metavar="NAME", type=str.lower, help="its key in links, such as dewiki"
                )
            self.add_json_option(added)
            return added

        build = action("build", "index Wikipedia's XML dumps, with optional page_props and langlinks SQL")
        build.add_argument("paths", metavar="DUMP", nargs="+", type=Path)
        lists = action("import", "index JSONL, CSV, TSV, SKOS, RDFS or Wikidata JSON")
        lists.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        lists.add_argument("--language", help="which labels to show, where there are several")
        search = action("search", "list the candidates for a name")
        search.add_argument("query", metavar="QUERY")
        search.add_argument("--limit", type=int, default=10)
        action("list", "list the local knowledge bases")
        action("remove", "delete an index; links to it stay as they are")

    def run(self, options: dict[str, Any], progress: Progress) -> Any:
        self.action = options["action"]
        if self.action == "list":
            return [index_named(name).summary for name in index_names()]
        if self.action in ("build", "import"):
            order = IndexOrder(
                options["name"], "dump" if self.action == "build" else "list", options.get("language")
            )
            return index_make(order=order, paths=options["paths"], progress=progress)
        index = index_named(options["name"])
        if self.action == "search":
            return index.search(
                options["query"], language=index.summary.language, limit=max(1, options["limit"])
            )
        index_delete(name=index.name)
        return index.summary

    def show(self, result: Any) -> None:
        if self.action == "remove":
            self.stdout.write(f"Removed {result.name}.")
        elif not result:
            self.stdout.write("Nothing found.")
        elif self.action == "search":
            self._entities(result)
        else:
            self._summaries(result if self.action == "list" else [result])

    def _entities(self, entities: list[Entity]) -> None:
        rows = [
            [e.id, e.label if e.label != e.id else "", e.type or "", e.description[:70]] for e in entities
        ]
        self.table(["id", "label", "type", "description"], rows)

    def _summaries(self, summaries: list[IndexSummary]) -> None:
        columns = ("name", "language", "entities", "names", "redirects", "links")
        self.table(columns, [[getattr(summary, column) for column in columns] for summary in summaries])
        for note in (note for summary in summaries for note in summary.notes):
            self.stdout.write(note)
