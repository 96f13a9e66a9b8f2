"""Small Wikipedia dumps, written by the tests that read them."""

import bz2
import gzip
from xml.sax.saxutils import escape, quoteattr

from knowledge.dumps.build import dump_build
from knowledge.index.reader import Index

COLUMNS = {
    "page_props": ["pp_page", "pp_propname", "pp_value", "pp_sortkey"],
    "langlinks": ["ll_from", "ll_lang", "ll_title"],
}


def page(title, *revisions, id=0, ns=0, redirect=None):
    return (
        f"<page>\n<title>{escape(title)}</title>\n"
        + ("" if ns is None else f"<ns>{ns}</ns>\n")
        + f"<id>{id}</id>\n"
        + ("" if redirect is None else f"<redirect title={quoteattr(redirect)} />\n")
        + "".join(f"<revision><id>9</id><text>{escape(text)}</text></revision>\n" for text in revisions)
        + "</page>\n"
    )


def xml(pages, *, language="en", namespaces=None):
    """`pages` is a list made with `page`, or maps titles to wikitext and is then numbered from 1."""
    if isinstance(pages, dict):
        pages = [page(title, text, id=n) for n, (title, text) in enumerate(pages.items(), 1)]
    names = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in (namespaces or {}).items())
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n'
        f"<siteinfo><dbname>{language}wiki</dbname><namespaces>{names}</namespaces></siteinfo>\n"
        f"{''.join(pages)}</mediawiki>\n"
    )


def sql(table, rows, *, columns=None, between=","):
    def literal(value):
        if not isinstance(value, str):
            return "NULL" if value is None else str(value)
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    definitions = "".join(f"  `{name}` varbinary(255) NOT NULL,\n" for name in columns or COLUMNS[table])
    values = between.join(f"({','.join(map(literal, row))})" for row in rows)
    return (
        f"-- MariaDB dump\nCREATE TABLE `{table}` (\n{definitions}  KEY `k` (`a`,`b`)\n) ENGINE=InnoDB;\n"
        f"INSERT INTO `{table}` VALUES{between.strip(',') or ' '}{values};\n-- Dump completed\n"
    )


def write(path, content):
    """Compressed as the name says."""
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes({".bz2": bz2.compress, ".gz": gzip.compress}.get(path.suffix, bytes)(data))
    return path


def built(folder, pages, *tables, name="enwiki", **options):
    files = [write(folder / "pages.xml", xml(pages, **options))]
    files += [write(folder / f"{at}.sql", table) for at, table in enumerate(tables)]
    dump_build(name=name, files=files, to=folder / "index")
    return Index(folder / "index")


def found(index, query, limit=10):
    return [entity.id for entity in index.search(query, language="en", limit=limit)]
