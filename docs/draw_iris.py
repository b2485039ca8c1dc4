"""Draws iris.png for model.md. From the top of the checkout: python -m docs.draw_iris"""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

from mailfilter.evaluation.plane import fit_plane
from mailfilter.web.plots import theme
from mailfilter.web.plots.boundary import draw_boundary


def iris_figure() -> Figure:
    iris = load_iris()
    petals, species = iris.data[:, 2:], iris.target_names.tolist()
    labels = [species[number] for number in iris.target]
    model = fit_plane(petals, labels, species, smoothing=1e-9)
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel="Petal length (cm)", ylabel="Petal width (cm)")
    styles = dict(zip(species, (theme.ACCENT, theme.HAM, theme.SPAM), strict=True))
    draw_boundary(axes, model, petals, labels, styles)
    figure.legend(loc="outside upper center", ncols=len(species))
    return figure


if __name__ == "__main__":
    with rc_context(theme.SETTINGS):
        iris_figure().savefig(Path(__file__).with_name("iris.png"), dpi=120)
