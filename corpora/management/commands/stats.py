from typing import Any

from corpora.services import corpus_named
from corpora.statistics import Counts, Statistics, corpus_statistics
from parallink.commands import ReportingCommand
from parallink.progress import Progress

COLUMNS = ("documents", "texts", "sentences", "characters", "mentions", "strict", "unreviewed")


class Command(ReportingCommand):
    help = "Count a corpus's documents, gold mentions and links."

    def run(self, options: dict[str, Any], progress: Progress) -> Statistics:
        return corpus_statistics(corpus_named(options["corpus"]), progress)

    def show(self, result: Statistics) -> None:
        rows: list[tuple[str, Counts]] = [("all", result)]
        rows += [(f"language {name}", counts) for name, counts in result.languages.items()]
        rows += [(f"domain {name}", counts) for name, counts in result.domains.items()]
        self.table(["", *COLUMNS], [[name, *(getattr(counts, c) for c in COLUMNS)] for name, counts in rows])
        if result.undecided:
            self.stdout.write(
                f"Not counted as strict, since they have no type: {result.undecided:,} mentions."
            )
        if result.removed_sentences:
            share = f"{result.removed_share:.1%} of the original"
            self.stdout.write(
                f"Sentences that curators have left out: {result.removed_sentences:,}, {share}."
            )
        if result.links:
            links = [[kb, count, result.nil[kb]] for kb, count in result.links.items()]
            self.table(["knowledge base", "links", "of which NIL"], links)
