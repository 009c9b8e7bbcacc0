"""Rebuilds forgery/data/utility.json from the result of a many-seed trade-off run.

tagveil lab tradeoff DATA/delicious.tsv --seeds 20 --out results
python scripts/build_utility_table.py results/tradeoff.json
"""

import argparse
import json
from pathlib import Path
from typing import Any

from forgery.strategies import STRATEGIES
from forgery.utility import FILE


def utility_table(result: dict[str, Any]) -> dict[str, Any]:
    rates = sorted({row["rate"] for row in result["rows"]})
    if (rates[0], rates[-1]) != (0, 1):
        raise SystemExit("The run must cover the rates from 0 to 1. Leave out --rates.")
    loss = {(row["strategy"], row["rate"]): row["utility_loss"] for row in result["rows"]}
    return {
        "measure": "Share of precision at 50 lost by a cosine content-based recommender",
        "source": "hetrec2011-delicious-2k, by Cantador, Bellogín and Fernández-Tobías",
        "users": result["users_tested"],
        "seeds": len(result["seeds"]),
        "rates": rates,
        "loss": {strategy: [round(loss[strategy, rate], 3) for rate in rates] for strategy in STRATEGIES},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("result", type=Path, help="tradeoff.json, from a run on the Delicious data")
    table = utility_table(json.loads(parser.parse_args().result.read_text(encoding="utf-8")))
    FILE.write_text(json.dumps(table, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
