from argparse import ArgumentParser
from typing import Any

from annotator.projection.services import ProjectOptions, ProjectReport, corpus_project
from corpora.filters import counted
from corpora.services import corpus_named
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Carry one language's settled gold into the others, as suggestions for reviewers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--from", dest="source", metavar="LANGUAGE", help="default: the corpus's pivot")
        parser.add_argument("--encoder", metavar="MODEL", help="such as sentence-transformers/LaBSE")
        parser.add_argument(
            "--accept", action="store_true", help="add them to the gold, marked as unreviewed"
        )

    def run(self, options: dict[str, Any], progress: Progress) -> ProjectReport:
        corpus, chosen = corpus_named(options["corpus"]), ProjectOptions(options["source"], options["accept"])
        return corpus_project(corpus=corpus, options=chosen, encoder=options["encoder"], progress=progress)

    def show(self, result: ProjectReport) -> None:
        lines = [
            f"Projected from {result.source} into {counted(result.texts, 'text')}: "
            f"{counted(result.placed, 'mention')} placed, {result.unplaced:,} left to select.",
            result.accepted and f"Added to the gold as unreviewed: {counted(result.accepted, 'mention')}.",
            result.unsettled and f"Left out, with no settled gold: {counted(result.unsettled, 'document')}.",
            result.unrelated and f"Left out, as no translation: {counted(result.unrelated, 'text')}.",
            result.other_source
            and f"Left out, as they have another source: {counted(result.other_source, 'text')}.",
        ]
        self.stdout.write("\n".join(str(line) for line in [*lines, *result.notes] if line))
