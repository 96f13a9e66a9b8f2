from argparse import ArgumentParser
from typing import Any

from annotator.gold import VoteReport, corpus_vote
from corpora.filters import counted
from corpora.services import corpus_named
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Write the gold from every finished layer. Curators' decisions and imported gold stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--method", choices=["majority"], default="majority")

    def run(self, options: dict[str, Any], progress: Progress) -> VoteReport:
        return corpus_vote(corpus=corpus_named(options["corpus"]), progress=progress)

    def show(self, result: VoteReport) -> None:
        self.stdout.write(
            f"Voted on {counted(result.texts, 'text')}: {counted(result.mentions, 'mention')} in the gold, "
            f"{counted(result.disputes, 'open dispute')}, {counted(result.decided, 'decision')} kept."
        )
        if result.imported:
            self.stdout.write(
                f"Left alone, since their gold was imported: {counted(result.imported, 'text')}."
            )
        if result.reopened:
            self.stdout.write(f"Left until an annotator finishes again: {counted(result.reopened, 'text')}.")
