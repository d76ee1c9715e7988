"""Hold the solver against brute force and an independent ILP, on random problems with random options.

    pip install . highspy
    python scripts/campaign.py --seconds 600

Each case is solved with its own options and again exactly; each certificate is verified; and relabelling, scaling
and a disjoint union must change the optimum as they should. A failing case is shrunk and printed.
"""

import argparse
import itertools
import math
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import highspy

import corrclust

Link = tuple[int, int]
BRUTE_FORCE_VERTICES = 9
SECONDS_FOR_A_PROOF = 20
COMBINE: dict[str, Callable[[list[float]], float]] = {
    "mean": lambda weights: sum(weights) / len(weights),
    "sum": sum,
    "min": min,
    "max": max,
}


@dataclass(frozen=True)
class Case:
    """A problem on the vertices `0..count`, and the options of one run."""

    count: int
    pairs: list[tuple[int, int, float]]
    unlisted: float
    repeats: str
    must_link: list[Link]
    cannot_link: list[Link]
    sources: list[int]
    options: dict[str, Any]

    def weights(self) -> dict[Link, float]:
        listed = defaultdict(list)
        for u, v, weight in self.pairs:
            listed[min(u, v), max(u, v)].append(weight)
        every = itertools.combinations(range(self.count), 2)
        return {pair: COMBINE[self.repeats](listed[pair]) if pair in listed else self.unlisted for pair in every}

    def decided(self) -> list[tuple[int, int, bool]]:
        """The pairs that a rule puts together or apart."""
        clashes = [(u, v) for u, v in itertools.combinations(range(len(self.sources)), 2) if self.same_source(u, v)]
        return [(u, v, True) for u, v in self.must_link] + [(u, v, False) for u, v in self.cannot_link + clashes]

    def same_source(self, u: int, v: int) -> bool:
        return self.sources[u] == self.sources[v]

    def read(self) -> tuple[corrclust.Problem, list[Any]]:
        """The problem as the package reads it, and the key of each vertex in `Clustering.to_dict`."""
        keys: list[Any] = [(source, v) for v, source in enumerate(self.sources)] or list(range(self.count))

        def table(links: Sequence[tuple[Any, ...]]) -> dict[str, list[Any]]:
            columns = {f"unique_id_{side}": [link[end] for link in links] for end, side in enumerate("lr")}
            if self.sources:
                for end, side in enumerate("lr"):
                    columns[f"source_dataset_{side}"] = [self.sources[link[end]] for link in links]
            return columns

        pairs = self.pairs + [(v, v, 0.0) for v in range(self.count)]
        options: dict[str, Any] = {"unlisted": self.unlisted, "repeats": self.repeats, "scale": "linear"}
        rules = {"must_link": self.must_link, "cannot_link": self.cannot_link}
        options |= {name: table(links) for name, links in rules.items() if links}
        weighted = table(pairs) | {"weight": [float(pair[2]) for pair in pairs]}
        return corrclust.read(weighted, one_per_source=bool(self.sources), **options), keys

    def renamed(self, names: Sequence[int | None]) -> "Case":
        """The case with vertex `v` called `names[v]`, or dropped."""

        def follow(links: Sequence[tuple[Any, ...]]) -> list[Any]:
            return [(names[u], names[v], *rest) for u, v, *rest in links if None not in (names[u], names[v])]

        sources = sorted((name, source) for name, source in zip(names, self.sources, strict=False) if name is not None)
        return replace(
            self,
            count=sum(name is not None for name in names),
            pairs=follow(self.pairs),
            must_link=follow(self.must_link),
            cannot_link=follow(self.cannot_link),
            sources=[source for _, source in sources],
        )


def random_case(rng: random.Random, most_vertices: int) -> Case:
    count = rng.randint(2, rng.choice([BRUTE_FORCE_VERTICES, most_vertices]))
    magnitudes: list[Callable[[], float]] = [
        lambda: 1.0,
        lambda: float(rng.randint(0, 3)),
        lambda: float(rng.randint(1, 1000)),
        lambda: round(rng.uniform(0, 5), 2),
        lambda: rng.expovariate(1),
        lambda: 10 ** rng.uniform(-6, 6),
        lambda: rng.random() * rng.choice([1e-4, 1e-4, 1e12]),
    ]
    magnitude = rng.choice(magnitudes)
    planted = [rng.randrange(rng.randint(1, count)) for _ in range(count)]
    density, noise, editing = rng.uniform(0.15, 1), rng.choice([0.1, 0.25, 0.5]), rng.random() < 0.25
    listed = [pair for pair in itertools.combinations(range(count), 2) if rng.random() < density]
    listed += [(v, u) for u, v in listed if rng.random() < 0.05]
    signs = [1 if (planted[u] == planted[v]) != (rng.random() < noise) else -1 for u, v in listed]
    pairs = [(u, v, sign * magnitude()) for (u, v), sign in zip(listed, signs, strict=True) if sign > 0 or not editing]

    def links() -> list[Link]:
        return [(u, v) for u, v in (rng.sample(range(count), 2) for _ in range(rng.choice([0, 0, 0, 1, 3])))]

    options: dict[str, Any] = {"seed": rng.randrange(100), "threads": rng.choice([1, 2, 3])}
    efforts: list[dict[str, Any]] = [
        {},
        {"fast": True},
        {"bound": False},
        {"time_limit": 0.002},
        {"budget": count * magnitude()},
    ]
    options |= rng.choice(efforts)
    options["certificate"] = options.get("bound", True) and rng.random() < 0.5
    unlisted = -magnitude() * rng.choice([0.125, 1]) if editing or rng.random() < 0.4 else 0.0
    kinds = rng.randint(2, 5)
    sources = [rng.randrange(kinds) for _ in range(count)] if rng.random() < 0.2 else []
    return Case(count, pairs, unlisted, rng.choice(list(COMBINE)), links(), links(), sources, options)


def cost_of(weights: dict[Link, float], decided: list[tuple[int, int, bool]], labels: Sequence[Any]) -> float:
    """Infinite if the labels break a rule."""
    if any((labels[u] == labels[v]) != together for u, v, together in decided):
        return math.inf
    return math.fsum(abs(w) for (u, v), w in weights.items() if (labels[u] == labels[v]) == (w < 0))


def partitions(count: int, labels: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    if len(labels) == count:
        yield labels
    else:
        for label in range(max(labels, default=-1) + 2):
            yield from partitions(count, (*labels, label))


def by_ilp(case: Case) -> list[Sequence[int]]:
    """An optimal clustering from the triangle formulation, or none if the rules allow none."""
    model, weights = highspy.Highs(), case.weights()
    model.silent()
    model.setOptionValue("mip_rel_gap", 0.0)
    model.setOptionValue("threads", 1)
    joined = {pair: model.addBinary(obj=-weight) for pair, weight in weights.items()}
    for u, v, together in case.decided():
        model.addConstr(joined[min(u, v), max(u, v)] == together)
    for u, v, w in itertools.combinations(range(case.count), 3):
        a, b, c = joined[u, v], joined[u, w], joined[v, w]
        model.addConstrs([a + b - c <= 1, a - b + c <= 1, b + c - a <= 1])
    model.run()
    if model.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    values = dict(zip(joined, model.getSolution().col_value, strict=True))
    return [[next((u for u in range(v) if values[u, v] > 0.5), v) for v in range(case.count)]]


def optimum(case: Case) -> float:
    weights, decided = case.weights(), case.decided()
    candidates = partitions(case.count) if case.count <= BRUTE_FORCE_VERTICES else by_ilp(case)
    return min((cost_of(weights, decided, labels) for labels in candidates), default=math.inf)


def at_most(a: float, b: float, tolerance: float = 1e-9) -> bool:
    return a <= b + tolerance * abs(b) + 1e-12


def check_run(case: Case, best: float, options: dict[str, Any]) -> corrclust.Result:
    """Solve, and check every claim against a clustering of cost `best`."""
    problem, keys = case.read()
    result = problem.solve(**options)
    found = result.to_dict()
    cost = cost_of(case.weights(), case.decided(), [found[key] for key in keys])
    assert math.isclose(cost, result.cost, abs_tol=1e-12), f"cost {result.cost} is really {cost}"
    assert at_most(result.lower_bound, min(best, cost)), f"bound {result.lower_bound} is above {min(best, cost)}"
    assert result.status != "optimal" or at_most(cost, result.lower_bound, 1e-6), f"{cost} is not proved optimal"
    if "budget" in options:
        assert not at_most(best, options["budget"], -1e-6) or at_most(cost, options["budget"]), "the budget is missed"
    if options.get("certificate"):
        proved = result.verify(result.certificate).lower_bound
        assert at_most(result.lower_bound, proved), f"the certificate proves {proved}, not {result.lower_bound}"
        assert at_most(proved, best), f"the certificate proves {proved}, above {best}"
    if options.get("exact"):
        assert result.status == "optimal", f"no proof of {best}: cost {cost}, bound {result.lower_bound}"
    return result


def check(case: Case) -> str:
    """Raise on any fault, and otherwise say which oracle was used."""
    best = optimum(case)
    if best == math.inf:
        try:
            case.read()
        except ValueError:
            return "contradictory"
        raise AssertionError("contradictory rules were accepted")
    first = check_run(case, best, case.options)
    if "time_limit" not in case.options:
        again = check_run(replace(case, pairs=case.pairs[::-1]), best, case.options | {"threads": 4})
        assert again.to_dict() == first.to_dict(), "the clusters depend on threads or on the order of the rows"
    warm = check_run(case, best, {"fast": True, "start": first})
    assert at_most(warm.cost, first.cost), "a warm start got worse"

    exact = {"exact": True, "time_limit": SECONDS_FOR_A_PROOF, "threads": case.options["threads"]}
    check_run(case, best, exact | {"certificate": True})
    names = random.Random(case.count).sample(range(case.count), case.count)
    check_run(case.renamed(names), best, exact)
    scaled = replace(case, pairs=[(u, v, 7.3 * w) for u, v, w in case.pairs], unlisted=7.3 * case.unlisted)
    twin = case.renamed([case.count + name for name in names])
    links = {name: getattr(case, name) + getattr(twin, name) for name in ("pairs", "must_link", "cannot_link")}
    union = replace(case, count=2 * case.count, sources=case.sources + twin.sources, **links)
    for changed, factor in ((scaled, 7.3), (union, 2)):
        check_run(changed, factor * best, exact)
    return "brute force" if case.count <= BRUTE_FORCE_VERTICES else "ILP"


def fault(case: Case) -> str | None:
    try:
        check(case)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A Rust panic is no Exception.
        return f"{type(error).__name__}: {error}"
    return None


def shrunk(case: Case, seconds: float) -> Case:
    """Drop vertices, pairs and rules one at a time while the case still fails."""

    def smaller(case: Case) -> Iterator[Case]:
        for gone in range(case.count if case.count > 2 else 0):
            yield case.renamed([None if v == gone else v - (v > gone) for v in range(case.count)])
        for name in ("must_link", "cannot_link", "pairs"):
            links = getattr(case, name)
            yield from (replace(case, **{name: links[:i] + links[i + 1 :]}) for i in range(len(links)))

    deadline = time.monotonic() + seconds
    while simpler := next((other for other in smaller(case) if time.monotonic() < deadline and fault(other)), None):
        case = simpler
    return case


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--vertices", type=int, default=18, help="the most vertices of a case")
    arguments = parser.parse_args()
    deadline, tally = time.monotonic() + arguments.seconds, Counter[str]()
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(arguments.first_seed)):
        case = random_case(random.Random(seed), arguments.vertices)
        try:
            tally[check(case)] += 1
        except KeyboardInterrupt:
            break
        except BaseException as error:
            tally["failed"] += 1
            small = shrunk(case, seconds=20)
            print(f"seed {seed}: {fault(small) or error}\n  {small}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
