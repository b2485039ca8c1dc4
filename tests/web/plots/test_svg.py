import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib.figure import Figure

from mailfilter.web.plots import svg, theme
from mailfilter.web.plots.dashboard import draw_daily_counts, draw_scores

DAYS = ["12月1日", "$2$ <b>"]
STACKS = {theme.HAM: [3, 0], theme.UNSURE: [1, 1], theme.SPAM: [2, 5]}


def drawn(_=None):
    return svg.render(lambda axes: draw_daily_counts(axes, DAYS, STACKS))


def test_text_stays_text_and_needs_no_font(recwarn):
    picture = drawn()
    assert ">12月1日</text>" in picture
    assert ">$2$ &lt;b&gt;</text>" in picture
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]


def test_every_colour_has_a_dark_one_from_the_style_sheet():
    colours = set(re.findall(r"#[0-9a-f]{6}\b", svg.darkened(drawn())))
    assert colours and colours <= set(theme.IN_THE_DARK.values())
    sheet = (Path(__file__).parents[3] / "static/css/base.css").read_text()
    assert all(colour in sheet for colour in theme.IN_THE_DARK.values())


def test_threads_draw_alike():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(drawn, range(4))) == {drawn()}


def test_bars_are_stacked_and_thresholds_stand_at_their_scores():
    axes = Figure().add_subplot()
    draw_scores(axes, range(-1, 1), STACKS, -0.75, [2.75, 20])
    spans = [[tuple(bar.get_extents().intervaly) for bar in bars.get_paths()] for bars in axes.collections]
    assert spans == [[(0, 3)], [(3, 4), (0, 1)], [(4, 6), (1, 6)]]
    assert [line.get_xdata()[0] for line in axes.lines] == [-0.75, 2.75, 20]
    assert axes.get_xlim()[1] > 20
