from argparse import ArgumentParser
from typing import Any

from annotator.parity import Finding, ParityReport, corpus_parity
from corpora.alignment.services import texts_align, texts_unaligned
from corpora.filters import counted
from corpora.services import corpus_named
from corpora.variants import VARIANTS
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Check that each aligned group has the same entities in every language. Exits with 1 on a problem."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--variant", type=str.lower, choices=VARIANTS, help="default: both")

    def run(self, options: dict[str, Any], progress: Progress) -> ParityReport:
        corpus = corpus_named(options["corpus"])
        texts_align(corpus=corpus, texts=texts_unaligned(corpus), progress=progress)
        return corpus_parity(corpus, options["variant"], progress)

    def failure(self, result: ParityReport) -> str | None:
        where = f"{counted(result.problems, 'problem')} in {counted(len(result.failing), 'document')}"
        return f"Found {where}." if result.problems else None

    def show(self, result: ParityReport) -> None:
        for finding in result.findings:
            if finding.code != "uneven":
                self.stdout.write(_described(finding))
        lines = [
            f"Parity holds in {result.groups - result.unequal_groups:,} of {counted(result.groups, 'group')}."
            if result.groups
            else "No document has a settled gold in two aligned languages, so there is no parity to check.",
            result.uneven_groups and f"Not one to one: {counted(result.uneven_groups, 'group')}.",
            result.unsettled_texts and f"With no settled gold: {counted(result.unsettled_texts, 'text')}.",
            result.unreviewed_mentions and f"Unreviewed: {counted(result.unreviewed_mentions, 'mention')}.",
        ]
        self.stdout.write("\n".join(str(line) for line in lines if line))


def _described(finding: Finding) -> str:
    places = [
        f"{language} sentence {'+'.join(str(number + 1) for number in numbers)}" if numbers else language
        for language in finding.languages
        for numbers in [finding.sentences.get(language)]
    ]
    variants = f" ({' and '.join(finding.variants)})" if finding.variants else ""
    quote = f"\n    {' '.join(finding.quote.split())}" if finding.quote else ""
    return f"{finding.document}, {', '.join(places)}: {finding.code}{variants}: {finding.message}{quote}"
