"""How many small splits are noticed in a price file, and how many real falls are taken for one.

    python benchmarks/splits.py FOLDER

The folder holds a CSV of split-adjusted daily prices for each symbol, with the columns date, close and volume.
A split is written into each about every hundred days.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from sql_market_agent.documents.sheets.splits import SMALL_SPLITS, split_like_days

APART = 100  # rows


def read_bars(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, index_col=0, parse_dates=True).rename(columns=str.lower).assign(adj_close=np.nan)


def noticed(bars: pd.DataFrame, ratio: float, first: int) -> list[bool]:
    rows = np.arange(first, len(bars), APART)
    later = ratio ** (np.arange(len(bars))[:, None] < rows).sum(axis=1)
    found = split_like_days(bars.assign(close=bars["close"] * later, volume=bars["volume"] / later))
    return [day.date() in found for day in bars.index[rows]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    histories = [read_bars(path) for path in sorted(parser.parse_args().folder.glob("*.csv*"))]
    for name, files in (("with", histories), ("without", [bars.assign(volume=np.nan) for bars in histories])):
        random = np.random.default_rng(0)
        trials = (noticed(bars, ratio, random.integers(10, APART)) for bars in files for ratio in SMALL_SPLITS)
        hits = [hit for trial in trials for hit in trial]
        alarms = sum(len(split_like_days(bars)) for bars in files)
        print(f"{len(files)} files {name} volumes: {sum(hits)} of {len(hits)} noticed, {alarms} real falls refused")


if __name__ == "__main__":
    main()
