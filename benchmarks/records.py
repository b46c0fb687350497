"""What a search reaches from the bare cross on all cores, a seed after another.

records.py 5D --target 82 --time 1m --seeds 20
records.py 5T --time 10m --seeds 8
"""

import argparse
import statistics

import spielbaum as sb
from spielbaum.support.seeds import choose_seed
from spielbaum.support.statistics import mean_interval

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("variant")
    parser.add_argument("--method", default="best")
    parser.add_argument("--target", type=int)
    parser.add_argument("--time", default="1m")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=choose_seed(None), help="the first seed")
    given = parser.parse_args()
    game, limits = f"morpion:variant={given.variant}", {"time": given.time, "target": given.target}
    runs = [
        sb.search(game, given.method, seed=seed, **limits).runs[0]
        for seed in range(given.first, given.first + given.seeds)
    ]
    scores, seconds = [run.score for run in runs], [run.seconds for run in runs]
    print(f"{game} from seed {given.first}:", *scores)
    if given.target is None:
        print(
            "mean {:.1f} ({:.1f} to {:.1f})".format(
                statistics.fmean(scores), *mean_interval(scores)
            )
        )
    else:
        reached = f"{sum(score >= given.target for score in scores)} of {len(runs)}"
        print(f"{reached}, median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")
