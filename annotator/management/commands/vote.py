from argparse import ArgumentParser
from typing import Any

from annotator.tallying.services import VoteOptions, corpus_vote
from annotator.tallying.tally import VoteReport
from corpora.filters import counted
from corpora.models import Corpus
from corpora.services import corpus_named
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Write the gold from every finished layer. Curators' decisions and imported gold stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--method", type=str.lower, choices=Corpus.VoteMethod.values, help="default: the corpus's"
        )

    def run(self, options: dict[str, Any], progress: Progress) -> VoteReport:
        chosen = VoteOptions(options["method"] and Corpus.VoteMethod(options["method"]))
        return corpus_vote(corpus=corpus_named(options["corpus"]), options=chosen, progress=progress)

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
