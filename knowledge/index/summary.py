"""What an index says about itself."""

from datetime import datetime

import msgspec


class IndexSummary(msgspec.Struct, frozen=True, kw_only=True):
    """`entities` leaves out disambiguation pages, `links` counts the graph's edges, and
    `version` differs between any two builds.
    """

    name: str
    language: str
    entities: int
    names: int
    redirects: int
    disambiguation_pages: int
    links: int
    built_at: datetime
    version: str
    notes: list[str] = []
