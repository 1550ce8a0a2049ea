"""Reading filings: speed beside edgartools, the first answer from a long PDF, and finding FinanceBench's pages.

uv run --with edgartools python benchmarks/filings.py speed FOLDER     10-Ks named *10-K*.htm or .htm.gz
uv run python benchmarks/filings.py first-answer FILE.pdf
uv run python benchmarks/filings.py pages FOLDER                       questions.jsonl, and the PDFs that it names
uv run python benchmarks/filings.py items FOLDER...                    each filing's Items, with their pages
"""

import argparse
import gc
import gzip
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sql_market_agent import Assistant
from sql_market_agent.documents.chunks import chunks
from sql_market_agent.documents.question import read_question
from sql_market_agent.documents.reading import read_document
from sql_market_agent.documents.scoring import bm25
from sql_market_agent.documents.sections import sections

QUERY = "What could disrupt the supply chain?"


def ours(content):
    body = read_document(content, "filing").body
    split = [section.size for section in sections(body)]
    return split, bm25([chunk.stems for chunk in chunks(body, None)], read_question(QUERY).terms)


def edgartools(content):
    from edgar.documents import DocumentSearch, ParserConfig, parse_html

    document = parse_html(content.decode(errors="replace"), ParserConfig(form="10-K"))
    return list(document.sections), DocumentSearch(document, use_cache=False).ranked_search(QUERY, algorithm="bm25")


def cpu_seconds(work, content):
    gc.collect()  # or one side pays for the other's garbage
    started = time.process_time()
    work(content)
    return time.process_time() - started


def speed(folder):
    """From bytes to Items and one search by word, in CPU seconds, after a first run that loads each side's code."""
    paths = sorted(folder.glob("*10-K*.htm*"))
    contents = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
    ours(contents[0]), edgartools(contents[0])
    ratios = []
    for path, content in zip(paths, contents, strict=True):
        own, peer = cpu_seconds(ours, content), cpu_seconds(edgartools, content)
        ratios.append(peer / own)
        print(f"{path.name:36} {own:5.2f} s {peer:6.2f} s {peer / own:5.1f}x", flush=True)
    print(f"{len(ratios)} filings: median {statistics.median(ratios):.1f}x, least {min(ratios):.1f}x")


def first_answer(path):
    """In a new process with an empty data folder, so loading the code and the embedding model is counted."""
    code = "import sys, sql_market_agent as m; print(m.Assistant().ask(sys.argv[1], [sys.argv[2]]).text)"
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", code, f"/filing {QUERY}", path], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{time.perf_counter() - started:.1f} s, or {used.ru_utime + used.ru_stime:.1f} s of CPU")


def pages(folder):
    """Whether an evidence page is among the first five passages. Search was tuned on every other document by name."""
    rows = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    names = sorted({row["doc_name"] for row in rows if (folder / f"{row['doc_name']}.pdf").exists()})
    assistant = Assistant()
    for half, chosen in (("tuned on", names[::2]), ("kept aside", names[1::2])):
        hits = []
        for row in (row for name in chosen for row in rows if row["doc_name"] == name):
            answer = assistant.call("filing", source=folder / f"{row['doc_name']}.pdf", query=row["question"])
            evidence = {part["evidence_page_num"] + 1 for part in row["evidence"]}
            hits.append(any(passage.page in evidence for passage in answer.passages[:5]))
        print(f"{half}: {sum(hits)} of {len(hits)}", flush=True)


def items(folder):
    for path in sorted([*folder.glob("*.htm*"), *folder.glob("*.pdf")]):
        found = sections(read_document(path.read_bytes(), path.name).body)
        print(path.name, *(f"{one.number}:{one.paragraphs[0].page}-{one.paragraphs[-1].page}" for one in found))


if __name__ == "__main__":
    measures = {"speed": speed, "first-answer": first_answer, "pages": pages, "items": items}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", nargs="+", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["MARKET_AGENT_HOME"] = home
        for path in arguments.paths:
            measures[arguments.measure](path)
