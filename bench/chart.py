"""A bar for each comparison with another library, on a scale of ratios: wins to the right, losses to the left."""

from matplotlib.figure import Figure
from report import digits

WIN = "#2a7f62"
LOSS = "#c8553d"


def draw_chart(rows, baseline, path):
    figure = Figure(figsize=(10, 1.1 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    speedups = [row.figure for row in rows]
    colors = [WIN if each >= 1 else LOSS for each in speedups]
    axes.barh([row.label for row in rows], [each - 1 for each in speedups], left=1, color=colors, height=0.7)
    for place, row in enumerate(rows):
        then = baseline.get(row.label, 1)
        axes.annotate(row.ratio, (max(row.figure, then, 1), place), (6, 0), textcoords="offset points", va="center")
    if earlier := [(baseline[row.label], place) for place, row in enumerate(rows) if row.label in baseline]:
        axes.scatter(*zip(*earlier, strict=True), marker="|", s=200, color="black", label="baseline")
        axes.legend(loc="lower right")
    axes.set(xscale="log", xlim=(min(*speedups, 1) / 2, max(*speedups, 1) * 12), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("their time over ours")
    axes.xaxis.set_major_formatter(lambda value, _: f"{digits(value)}x")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100, metadata={"Software": None})
