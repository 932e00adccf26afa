"""From measurements to rows, and from rows to the printed table and the manual's."""

from dataclasses import dataclass
from typing import NamedTuple

NOISE = 1.3  # a change from the baseline below this factor is not remarked on


class Row(NamedTuple):
    label: str
    ours: str
    other: str
    figure: float  # what the baseline keeps: a ratio, or an amount
    ratio: str
    target: str
    met: bool
    is_speedup: bool

    @property
    def verdict(self):
        return self.target and self.target + ("" if self.met else ": MISSED")

    def against(self, baseline):
        if self.label not in baseline:
            return "new"
        then = baseline[self.label]
        if min(then, self.figure) <= 0 or 1 / NOISE < self.figure / then < NOISE:
            return f"was {digits(then)}"
        return f"was {digits(then)}: {'better' if (self.figure > then) == self.is_speedup else 'WORSE'}"


def digits(value):
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds):
    return f"{digits(seconds * 1e6)} µs" if seconds < 1e-4 else f"{digits(seconds * 1e3)} ms"


@dataclass
class Faster:
    ours: str
    peer: str
    times: float = 0

    def row(self, label, results):
        ours = results[self.ours]
        peer = results[self.peer]
        ratio = f"{digits(peer / ours)}x faster" if peer >= ours else f"{digits(ours / peer)}x slower"
        target = f"at least {self.times:g}x" if self.times else ""
        if 0 < self.times < 1:
            target = f"at most {1 / self.times:g}x slower"
        return Row(label, duration(ours), duration(peer), peer / ours, ratio, target, peer / ours >= self.times, True)


@dataclass
class Within:
    ours: str
    base: str
    times: float = 0

    def row(self, label, results):
        ours = results[self.ours]
        base = results[self.base]
        target, met = (f"at most {self.times:g}x", ours / base <= self.times) if self.times else ("", True)
        ratio = f"{digits(ours / base)}x the cost"
        return Row(label, duration(ours), duration(base), ours / base, ratio, target, met, False)


@dataclass
class AtMost:
    name: str
    limit: float
    unit: str
    scale: float = 1

    def row(self, label, results):
        value = results[self.name] * self.scale
        amount = f"{digits(value)} {self.unit}"
        return Row(label, amount, "", value, "", f"at most {self.limit:g}", value <= self.limit, False)


def measured(sections, results):
    """By section, the rows for which both sides ran."""
    found = {}
    for section, targets in sections.items():
        for label, target in targets.items():
            if all(getattr(target, side, None) in (*results, None) for side in ("ours", "peer", "base", "name")):
                found.setdefault(section, []).append(target.row(label, results))
    return found


def printed(sections, baseline):
    for section, rows in sections.items():
        yield f"\n{section:<70}{'ours':>20}{'other side':>12}{'ratio':>18}  {'target':<27}baseline"
        for row in rows:
            yield (
                f"  {row.label:<68}{row.ours:>20}{row.other:>12}{row.ratio:>18}  {row.verdict:<27}"
                + row.against(baseline)
            )


def markdown(sections):
    for section, rows in sections.items():
        yield from (f"| {section} | Ours | The other side | Ratio | Target |", "| --- | --- | --- | --- | --- |")
        yield from (f"| {row.label} | {row.ours} | {row.other} | {row.ratio} | {row.verdict} |" for row in rows)
        yield ""
