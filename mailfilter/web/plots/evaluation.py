"""The ROC and learning curves of evaluations, a line for each named run."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from mailfilter import policy
from mailfilter.evaluation import Outcome, Task, learning_curve, roc_curve

Runs = Mapping[str, Sequence[Outcome]]

# Good filters differ only near zero, so rates are drawn on a log scale, which is linear below this.
_LINEAR_BELOW = 0.1


def evaluation_figure(runs: Runs, task: Task) -> Figure:
    """Folders have no ROC curve."""
    if task is Task.FOLDERS:
        figure = Figure(figsize=(6.5, 4.5), layout="constrained")
        draw_folder_learning(figure.add_subplot(), runs)
    else:
        figure = Figure(figsize=(11, 4.5), layout="constrained")
        draw_roc(figure.add_subplot(1, 2, 1), runs)
        draw_spam_learning(figure.add_subplot(1, 2, 2), runs)
    return figure


def draw_roc(axes: Axes, runs: Runs) -> None:
    for name, outcomes in runs.items():
        ham_called_spam, spam_caught = roc_curve(outcomes)
        axes.plot(ham_called_spam, spam_caught, label=name, clip_on=False)
    axes.set_xscale("symlog", linthresh=_LINEAR_BELOW)
    axes.set(xlim=(0, 100), ylim=(0, 100))
    _finish(axes, "ROC curve", "Ham called spam (%)", "Spam caught (%)")


def draw_spam_learning(axes: Axes, runs: Runs) -> None:
    for name, outcomes in runs.items():
        unsure = [one.verdict == policy.UNSURE for one in outcomes]
        wrong = [one.verdict not in (policy.UNSURE, one.label) for one in outcomes]
        (line,) = axes.plot(*learning_curve(wrong), label=f"{name}: wrong", clip_on=False)
        axes.plot(
            *learning_curve(unsure), "--", label=f"{name}: unsure", color=line.get_color(), clip_on=False
        )
    axes.set_yscale("symlog", linthresh=_LINEAR_BELOW)
    axes.set(ylim=(0, 100))
    _finish(axes, "Learning curve", "Messages", "Share of the messages so far (%)")


def draw_folder_learning(axes: Axes, runs: Runs) -> None:
    for name, outcomes in runs.items():
        axes.plot(*learning_curve([one.is_right for one in outcomes]), label=name)
    axes.set(ylim=(0, 100))
    _finish(axes, "Learning curve", "Messages", "Right folder so far (%)")


def _finish(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.set_title(title, pad=12)
    axes.set_xlim(left=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend()
