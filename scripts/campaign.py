"""Hold the solver against brute force and an independent ILP, on random problems with random options.

    pip install . highspy
    python scripts/campaign.py --seconds 600

A case may have masses, fuzzy groups, lifted pairs, hard rules, sources, all-same and all-distinct groups, labels,
frozen clusters with deleted and updated records, and limits on the size and number of clusters, all at once. Its pairs
may be the edges of a network, with directions, layers and loops. It is solved with its own effort, deadline, memory
limit and threads, and again exactly; each certificate is verified; and relabelling, scaling and a disjoint union must
change the optimum as they should. Half of the cases have a random tuning, which leads them along the paths of huge
instances. A failing case is shrunk and printed.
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
from corrclust._native import tuning_values

Link = tuple[int, int]
Pair = tuple[int, int, float]
Edge = tuple[int, int, float, int]  # The last is its layer.
BRUTE_FORCE_VERTICES = 9
SECONDS_FOR_A_PROOF = 20
NONE_FOUND = "no clustering was found"
MEMORY_LIMITS = [None, None, "45MB", "200MB"]
COMBINE: dict[str, Callable[[list[float]], float]] = {
    "mean": lambda weights: sum(weights) / len(weights),
    "sum": sum,
    "min": min,
    "max": max,
}
LISTS_OF_PAIRS = ("must_link", "cannot_link", "labels", "lifted", "pairs", "edges")
LISTS_BY_VERTEX = ("sources", "same", "distinct", "masses", "groups", "frozen", "updated", "deleted")


@dataclass(frozen=True)
class Case:
    """A problem on the vertices `0..count`, and the options of one run. A list by vertex may be empty."""

    count: int
    pairs: list[Pair]
    lifted: list[Pair]
    network: dict[str, Any]  # Its objective, resolution and direction. With those, `edges` replace the `pairs`.
    edges: list[Edge]
    unlisted: float
    repeats: str
    must_link: list[Link]
    cannot_link: list[Link]
    labels: list[tuple[int, int, bool]]
    sources: list[int]
    same: list[int | None]
    distinct: list[int | None]
    masses: list[float]
    groups: list[int | None]
    frozen: list[int | None]
    updated: list[int | None]  # The earlier cluster that a vertex leaves, unless it is frozen.
    deleted: list[int | None]  # The earlier cluster of a further record, which matched this vertex and has gone.
    limits: dict[str, int]
    options: dict[str, Any]
    tuning: list[tuple[str, float]]

    def weights(self) -> dict[Link, float]:
        if self.network:
            return {(u, v): gain for (u, v), gain in self.gains().items() if u != v}
        main, lifted = self.combined(self.pairs), self.combined(self.lifted)
        listed = {pair: main.get(pair, 0) + lifted.get(pair, 0) for pair in main | lifted}
        return {pair: self.unlisted_weight(*pair) for pair in itertools.combinations(range(self.count), 2)} | listed

    def combined(self, pairs: list[Pair]) -> dict[Link, float]:
        listed = defaultdict(list)
        for u, v, weight in pairs:
            if not self.are_frozen(u, v):
                listed[min(u, v), max(u, v)].append(weight)
        return {pair: COMBINE[self.repeats](weights) for pair, weights in listed.items()}

    def gains(self) -> dict[Link, float]:
        """What two vertices in one community add to the network's objective, and what each adds with itself."""
        gains = dict.fromkeys(itertools.combinations_with_replacement(range(self.count), 2), 0.0)
        total = sum(weight for _, _, weight, _ in self.edges)
        resolution, is_directed = self.network["resolution"], self.network["directed"]
        for layer in {layer for *_, layer in self.edges}:
            arcs = [(u, v, weight) for u, v, weight, own in self.edges if own == layer]
            if not is_directed:
                arcs = [arc for u, v, weight in arcs for arc in [(u, v, weight / 2), (v, u, weight / 2)]]
            out, into = ([sum(arc[2] for arc in arcs if arc[end] == v) for v in range(self.count)] for end in (0, 1))
            for u, v, weight in arcs:
                gains[min(u, v), max(u, v)] += weight
            for u, v in itertools.product(range(self.count), repeat=2):
                if self.is_modularity():
                    gains[min(u, v), max(u, v)] -= resolution * out[u] * into[v] / sum(out)
                elif u < v or (is_directed and u > v):
                    gains[min(u, v), max(u, v)] -= resolution * self.mass(u, v)
        return {pair: gain / total for pair, gain in gains.items()} if self.is_modularity() else gains

    def is_modularity(self) -> bool:
        return self.network.get("objective") == "modularity"

    def ceiling(self) -> float:
        """The network's objective at a cost of nothing."""
        return math.fsum(gain for (u, v), gain in self.gains().items() if u == v or gain > 0)

    def unlisted_weight(self, u: int, v: int) -> float:
        return self.unlisted * self.mass(u, v)

    def mass(self, u: int, v: int) -> float:
        if self.groups and self.groups[u] is not None and self.groups[u] == self.groups[v]:
            return 0
        return self.masses[u] * self.masses[v] if self.masses else 1

    def are_frozen(self, u: int, v: int) -> bool:
        return bool(self.frozen) and None not in (self.frozen[u], self.frozen[v])

    def decided(self) -> list[tuple[int, int, bool]]:
        """The pairs that a rule puts together or apart."""
        every = list(itertools.combinations(range(self.count), 2))
        clashes = [(u, v) for u, v in every if self.sources and self.sources[u] == self.sources[v]]
        clashes += [(u, v) for u, v in every if self.distinct and self.distinct[u] == self.distinct[v] is not None]
        frozen = [(u, v, self.frozen[u] == self.frozen[v]) for u, v in every if self.are_frozen(u, v)]
        same = [(u, v) for u, v in every if self.same and self.same[u] == self.same[v] is not None]
        links = [(u, v, True) for u, v in self.must_link + same]
        links += [(u, v, False) for u, v in self.cannot_link + clashes]
        return links + self.labels + frozen

    def is_connected(self, labels: Sequence[Any]) -> bool:
        """Whether the main pairs connect each cluster, if they have to."""
        inside = [(u, v) for u, v, _ in self.pairs if labels[u] == labels[v]]
        held = [(u, v) for u, v in itertools.combinations(range(self.count), 2) if self.are_frozen(u, v)]
        inside += [(u, v) for u, v in held if labels[u] == labels[v]]
        return not self.lifted or len(set(components(self.count, inside))) == len(set(labels))

    def is_within_limits(self, labels: Sequence[Any]) -> bool:
        sizes, limit = Counter(labels).values(), self.limits.get
        fits = all(limit("min_size", 1) <= size <= limit("max_size", self.count) for size in sizes)
        return fits and len(sizes) <= limit("max_clusters", self.count)

    def read(self) -> tuple[corrclust.Problem, list[Any]]:
        """The problem as the package reads it, and the key of each vertex in `Clustering.to_dict`."""
        gone = [(v, cluster) for v, cluster in enumerate(self.deleted) if cluster is not None]
        sources = self.sources and self.sources + [self.sources[v] for v, _ in gone]
        keys: list[Any] = [(source, v) for v, source in enumerate(sources)] or list(range(self.count + len(gone)))

        def table(links: Sequence[tuple[Any, ...]], *more: str) -> dict[str, list[Any]]:
            columns = {f"unique_id_{side}": [link[end] for link in links] for end, side in enumerate("lr")}
            if sources:
                for end, side in enumerate("lr"):
                    columns[f"source_dataset_{side}"] = [sources[link[end]] for link in links]
            return columns | {name: [link[at] for link in links] for at, name in enumerate(more, 2)}

        def by_record(values: Sequence[Any]) -> dict[Any, Any]:
            return {key: value for key, value in zip(keys, values, strict=False) if value is not None}

        def ids(records: Sequence[Any]) -> Any:
            return {"source": [s for s, _ in records], "id": [v for _, v in records]} if sources else records

        frozen = by_record(self.frozen)
        updated = {key: cluster for key, cluster in by_record(self.updated).items() if key not in frozen}
        deleted = {key: cluster for key, (_, cluster) in zip(keys[self.count :], gone, strict=True)}
        given: dict[str, Any] = {
            "must_link": self.must_link and table(self.must_link),
            "cannot_link": self.cannot_link and table(self.cannot_link),
            "labels": self.labels and table([(u, v, int(match)) for u, v, match in self.labels], "match"),
            "lifted": self.lifted and table(self.lifted, "weight"),
            "masses": by_record(self.masses),
            "all_same": by_record(self.same),
            "all_distinct": by_record(self.distinct),
            "groups": by_record(self.groups),
            "previous": frozen | updated | deleted,
            "freeze": bool(frozen | updated | deleted),
            "updated": updated and ids(list(updated)),
            "deleted": deleted and ids(list(deleted)),
            "one_per_source": bool(self.sources),
        }
        options: dict[str, Any] = {name: value for name, value in given.items() if value}
        options |= {"repeats": self.repeats, "scale": "linear"} | self.limits
        options |= self.network or {"unlisted": self.unlisted}
        idle = [(v, v, 0.0) for v in range(self.count)] + [(v, self.count + i, 1.0) for i, (v, _) in enumerate(gone)]
        if len(layers := {layer for *_, layer in self.edges}) > 1:
            rows = table(self.edges + [(*pair, min(layers)) for pair in idle], "weight", "layer")
            return corrclust.read(rows, layer_column="layer", **options), keys[: self.count]
        return corrclust.read(table([*self.pairs, *self.edges, *idle], "weight"), **options), keys[: self.count]

    def renamed(self, names: Sequence[int | None]) -> "Case":
        """The case with vertex `v` called `names[v]`, or dropped."""
        kept = sorted((name, v) for v, name in enumerate(names) if name is not None)
        changes: dict[str, Any] = {"count": len(kept)}
        for field in LISTS_OF_PAIRS:
            links = getattr(self, field)
            changes[field] = [(names[u], names[v], *rest) for u, v, *rest in links if None not in (names[u], names[v])]
        for field in LISTS_BY_VERTEX:
            changes[field] = [values[v] for _, v in kept] if (values := getattr(self, field)) else []
        return replace(self, **changes)

    def scaled(self, factor: float) -> "Case":
        pairs, lifted = ([(u, v, factor * w) for u, v, w in pairs] for pairs in (self.pairs, self.lifted))
        return replace(self, pairs=pairs, lifted=lifted, unlisted=factor * self.unlisted)

    def reversed(self) -> "Case":
        return replace(self, pairs=self.pairs[::-1], edges=self.edges[::-1])

    def doubled(self, names: Sequence[int]) -> "Case":
        """The case beside a copy of it in which vertex `v` is called `count + names[v]`."""
        twin = self.renamed([self.count + name for name in names])
        # The twin's clusters and groups that must stay whole are its own.
        frozen, same = ([None if own is None else 100 + own for own in lists] for lists in (twin.frozen, twin.same))
        twin = replace(twin, frozen=frozen, same=same)
        lists = {field: getattr(self, field) + getattr(twin, field) for field in LISTS_OF_PAIRS + LISTS_BY_VERTEX}
        return replace(self, count=2 * self.count, **lists)


def components(count: int, links: Sequence[Link]) -> list[int]:
    labels = list(range(count))
    for u, v in links:
        labels = [labels[u] if label == labels[v] else label for label in labels]
    return labels


def random_tuning(rng: random.Random) -> list[tuple[str, float]]:
    """About half of the values, most of them at or near their least."""
    moved = [row for row in tuning_values() if rng.random() < 0.5]
    return [
        (name, rng.choice([least, least, rng.uniform(least, default), rng.uniform(default, min(most, 2 * default))]))
        for name, default, least, most in moved
    ]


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

    lifted: list[Pair] = []
    if count <= BRUTE_FORCE_VERTICES and rng.random() < 0.35:
        rng.shuffle(pairs)
        lifted, pairs = pairs[: len(pairs) // 2 + 1], pairs[len(pairs) // 2 :]

    def links() -> list[Link]:
        return [(u, v) for u, v in (rng.sample(range(count), 2) for _ in range(rng.choice([0, 0, 0, 0, 1, 3])))]

    def by_vertex(chance: float, choices: Sequence[Any]) -> list[Any]:
        return rng.choices(choices, k=count) if rng.random() < chance else []

    options: dict[str, Any] = {"seed": rng.randrange(100), "threads": rng.choice([1, 2, 3])}
    efforts: list[dict[str, Any]] = [
        {},
        {"fast": True},
        {"bound": False},
        {"time_limit": rng.choice([1e-6, 0.002])},
        {"budget": count * magnitude()},
    ]
    options |= rng.choice(efforts)
    may_certify = options.get("bound", True) and not (lifted and "budget" in options)
    options["certificate"] = may_certify and rng.random() < 0.5
    options["memory_limit"] = rng.choice(MEMORY_LIMITS)
    unlisted = -magnitude() * rng.choice([0.125, 1]) if editing or rng.random() < 0.5 else 0.0
    ranges = {"max_size": (2, 6), "min_size": (2, 3), "max_clusters": (2, 4)}
    is_limited = count <= BRUTE_FORCE_VERTICES and rng.random() < 0.5
    masses = rng.choice([[0.0, 1.0, 2.0, 5.0], [0.25, 0.5, 1.1], [rng.expovariate(1) for _ in range(5)]])
    frozen = by_vertex(0.25, [None] * count + [0, 1, 2])
    case = Case(
        count=count,
        pairs=pairs,
        lifted=lifted,
        network={},
        edges=[],
        unlisted=unlisted,
        repeats=rng.choice(list(COMBINE)),
        must_link=links(),
        cannot_link=links(),
        # Labels would revise the frozen clusters, which the model here does not.
        labels=[(u, v, planted[u] == planted[v]) for u, v in links() if not frozen],
        sources=by_vertex(0.2, range(rng.randint(2, 5))),
        same=by_vertex(0.1, [None] * count + [0, 1]),
        distinct=by_vertex(0.2, [None, None, 0, 1, 2]),
        masses=by_vertex(0.4 if unlisted else 0, masses),
        groups=by_vertex(0.4, [None, *range(rng.randint(1, 4))]),
        limits={name: rng.randint(*ends) for name, ends in ranges.items() if is_limited and rng.random() < 0.5},
        frozen=frozen,
        updated=by_vertex(0.5 if frozen else 0, [None] * 4 + [0, 1, 2, 3]),
        deleted=by_vertex(0.5 if frozen else 0, [None] * 8 + [0, 1, 2, 3]),
        options=options,
        tuning=random_tuning(rng) if rng.random() < 0.5 else [],
    )
    return as_network(case, rng) if any(weight for *_, weight in pairs) and rng.random() < 0.35 else case


def as_network(case: Case, rng: random.Random) -> Case:
    """The case with its pairs as edges, less what a network does not take."""
    is_cpm, is_directed, layers = rng.random() < 0.4, rng.random() < 0.5, rng.choice([1, 1, 2, 3])
    pairs = [(u, v, weight if is_cpm else abs(weight)) for u, v, weight in case.pairs if weight]
    pairs += [(v, v, abs(pairs[0][2])) for v in range(case.count) if rng.random() < 0.05]
    edges = [(v, u, w, rng.randrange(layers)) if rng.random() < 0.5 else (u, v, w, 0) for u, v, w in pairs]
    resolution = (
        rng.choice([0.1, 0.5, 0.25 * rng.random()]) * abs(pairs[0][2]) if is_cpm else rng.choice([0.3, 1, 1, 2])
    )
    return replace(
        case,
        pairs=[],
        lifted=[],
        network={"objective": "cpm" if is_cpm else "modularity", "resolution": resolution, "directed": is_directed},
        edges=edges,
        repeats="sum",
        masses=case.masses if is_cpm else [],
        groups=case.groups if is_cpm else [],
        options={name: value for name, value in case.options.items() if name != "budget"},
    )


def costing(case: Case) -> Callable[[Sequence[Any]], float]:
    """The cost of any labels; infinite if they break a rule or are not connected."""
    weights, decided = case.weights(), case.decided()

    def cost(labels: Sequence[Any]) -> float:
        breaks_a_rule = any((labels[u] == labels[v]) != together for u, v, together in decided)
        if breaks_a_rule or not case.is_connected(labels) or not case.is_within_limits(labels):
            return math.inf
        return math.fsum(abs(w) for (u, v), w in weights.items() if (labels[u] == labels[v]) == (w < 0))

    return cost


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
    """Infinite if the case must be refused."""
    if not case.is_connected(components(case.count, [(u, v) for u, v, together in case.decided() if together])):
        return math.inf
    candidates = partitions(case.count) if case.count <= BRUTE_FORCE_VERTICES else by_ilp(case)
    return min(map(costing(case), candidates), default=math.inf)


def at_most(a: float, b: float, tolerance: float = 1e-9) -> bool:
    return a <= b + tolerance * abs(b) + 1e-12


def check_objective(case: Case, result: corrclust.Result, cost: float, best: float, options: dict[str, Any]) -> None:
    """Check the claims on a network, whose costs are in the solver's own units."""
    name, ceiling = case.network["objective"], case.ceiling()
    value, bound, highest = getattr(result, name), getattr(result, f"{name}_bound"), ceiling - best
    rounding = 1e-12 * max(1, math.fsum(map(abs, case.gains().values())))
    assert abs(ceiling - cost - value) <= rounding, f"{name} {value} is really {ceiling - cost}"
    assert bound >= max(highest, value) - rounding, f"bound {bound} is below {highest}"
    is_best = at_most(highest, value + rounding, 1e-6)
    assert result.status != "optimal" or is_best, f"{value} is called optimal, but {highest} is possible"
    if options.get("certificate"):
        proved = result.verify(result.certificate).lower_bound
        assert at_most(result.lower_bound, proved), f"the certificate proves {proved}, not {result.lower_bound}"
        assert at_most(proved, result.cost), f"the certificate proves {proved}, above {result.cost}"
    # Rounded weights can leave a gap that is tiny, but not beside an objective of about 0.
    is_proved = result.status == "optimal" or bound - value <= 1e6 * rounding
    assert is_proved or not options.get("exact"), f"no proof of {highest}: {name} {value}, bound {bound}"


def check_run(case: Case, best: float, options: dict[str, Any]) -> corrclust.Result:
    """Solve, and check every claim against a clustering of cost `best`."""
    problem, keys = case.read()
    tuned: dict[str, Any] = options | {"tuning": case.tuning}
    result = problem.solve(**tuned)
    found = result.to_dict()
    assert found.keys() == set(keys), "the records are not those that were given and not deleted"
    cost = costing(case)([found[key] for key in keys])
    if case.network:
        check_objective(case, result, cost, best, options)
        return result
    assert math.isclose(cost, result.cost, abs_tol=1e-12), f"cost {result.cost} is really {cost}"
    assert at_most(result.lower_bound, min(best, cost)), f"bound {result.lower_bound} is above {min(best, cost)}"
    assert result.status != "optimal" or at_most(cost, result.lower_bound, 1e-6), f"{cost} is not proved optimal"
    if "budget" in options:
        assert result.answer != "unknown", "the budget is not decided"
        assert not at_most(best, options["budget"], -1e-6) or at_most(cost, options["budget"]), "the budget is missed"
    if options.get("certificate"):
        proved = result.verify(result.certificate).lower_bound
        assert at_most(result.lower_bound, proved), f"the certificate proves {proved}, not {result.lower_bound}"
        assert at_most(proved, best), f"the certificate proves {proved}, above {best}"
    if options.get("exact") and options.get("certificate") and case.lifted:
        assert at_most(cost, best, 1e-6), f"{cost} is not the optimum {best}"
    elif options.get("exact"):
        assert result.status == "optimal", f"no proof of {best}: cost {cost}, bound {result.lower_bound}"
    return result


def check(case: Case) -> str:
    """Raise on any fault, and otherwise say which oracle was used."""
    best = optimum(case)
    if best == math.inf:
        try:
            case.read()[0].solve(exact=True)
        except ValueError as refusal:
            assert NONE_FOUND not in str(refusal), "an exact run gave up"
            return "contradictory"
        raise AssertionError("contradictory rules were accepted")
    try:
        first = check_run(case, best, case.options)
    except ValueError as refusal:
        # A short run may miss the few clusterings that keep the limits and all other rules.
        if NONE_FOUND not in str(refusal) or not case.limits:
            raise
        check_run(case, best, {"exact": True})
        return "found only by an exact run"
    if "time_limit" not in case.options:
        again = check_run(case.reversed(), best, case.options | {"threads": 4})
        assert again.to_dict() == first.to_dict(), "the clusters depend on threads or on the order of the rows"
    warm = check_run(case, best, {"fast": True, "start": first})
    assert at_most(warm.cost, first.cost), "a warm start got worse"

    exact = {"exact": True, "time_limit": SECONDS_FOR_A_PROOF, "threads": case.options["threads"]}
    check_run(case, best, exact | {"certificate": True})
    names = random.Random(case.count).sample(range(case.count), case.count)
    check_run(case.renamed(names), best, exact)
    if case.network:
        return "networks"
    check_run(case.scaled(7.3), 7.3 * best, exact)
    if not case.limits.keys() - {"max_size"}:  # Under the other limits, the two halves would interact.
        check_run(case.doubled(names), 2 * best, exact)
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
        yield from (replace(case, **{name: values[:0]}) for name in LISTS_BY_VERTEX if (values := getattr(case, name)))
        for name in (*LISTS_OF_PAIRS, "tuning"):
            links = getattr(case, name)
            yield from (replace(case, **{name: links[:i] + links[i + 1 :]}) for i in range(len(links)))

    def still_fails(other: Case) -> bool:
        is_valid = bool(other.edges) == bool(other.network)
        return is_valid and time.monotonic() < deadline and fault(other) is not None

    deadline = time.monotonic() + seconds
    while simpler := next(filter(still_fails, smaller(case)), None):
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
