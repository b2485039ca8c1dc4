from mailfilter.evaluation import Outcome, Task
from mailfilter.web.plots.evaluation import evaluation_figure


def test_each_run_has_its_own_curves():
    right = [Outcome("ham", "ham", -5, True), Outcome("spam", "spam", 5, True)]
    wrong = [Outcome("ham", "spam", 5, True), Outcome("spam", "unsure", 0, True)]
    roc, learning = evaluation_figure({"good": right, "bad": wrong}, Task.SPAM).axes
    assert {line.get_label(): line.get_xydata()[1].tolist() for line in roc.lines} == {
        "good": [0, 100],
        "bad": [100, 0],
    }
    assert [line.get_ydata()[-1] for line in learning.lines] == [0, 0, 50, 50]
