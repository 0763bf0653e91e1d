import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import Learner
from earmark.errors import UsageError
from earmark.learning.method import Task
from earmark.learning.methods import METHODS, make_method

TASK = Task(1, exclusive=False)


@pytest.mark.parametrize("text", ["dal:theta=0.7,alpha=0.1", " DAL: Theta = .7 , alpha=1e-1,"])
def test_options_reach_the_method_as_people_type_them(text):
    method = make_method(text, TASK)
    assert (method.theta, method.alpha, method.dropout) == (0.7, 0.1, 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forest", "no method 'forest'. Choose from: default, random"),
        ("dal:beta=1", "no option 'beta'. Its options are: .*theta, alpha"),
        ("dal:theta=2", "theta must be a number from 0 to 1"),
        ("dal:theta=nan", "theta must be a number from 0 to 1"),
        ("dal:theta", "as in theta=0.5"),
        ("dal:theta=0,theta=1", "theta twice"),
        ("ac:every=0.2", "every must be a whole number"),
        ("mal:distance=far", "auto or kl or cosine"),
        ("default:c=1", "no options"),
        ("lc-varied", "validation labels, and there are none"),
    ],
)
def test_a_mistake_is_explained(text, message):
    with pytest.raises(UsageError, match=message):
        Learner([[0.0], [1.0]], ["dog"], method=text)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(METHODS)), st.lists(st.sampled_from([*"=,: -.019e", "theta", "trees", "c", "inf"]))
)
def test_any_string_gives_a_method_or_a_usage_error(name, pieces):
    try:
        assert make_method(f"{name}:{''.join(pieces)}", TASK).task is TASK
    except UsageError as error:
        assert name in str(error)
