"""The table of methods. A method is a classifier paired with a query strategy."""

from importlib import import_module

from earmark.errors import UsageError
from earmark.learning.method import Method, Task
from earmark.learning.methods.options import parse_options

# Each is imported when it is named, so that the default starts without scikit-learn.
METHODS = {
    "default": "earmark.learning.default.method:DefaultMethod",
    "random": "earmark.learning.methods.at_random:AtRandom",
    "lc": "earmark.learning.methods.confidence:LeastConfidence",
    "lc-varied": "earmark.learning.methods.confidence:VariedThreshold",
    "ac": "earmark.learning.methods.confidence:AlternatingConfidence",
    "ssal": "earmark.learning.methods.ssal:SemiSupervised",
    "dal": "earmark.learning.methods.dal:DropoutLearning",
    "mal": "earmark.learning.methods.mal:MedoidLearning",
    "margin": "earmark.learning.methods.margin:SmallestMargin",
    "maxherding": "earmark.learning.methods.maxherding:MaxHerding",
}


def method_type(text: str) -> type[Method]:
    """The class that a string such as `dal:theta=0.5` names."""
    name = text.partition(":")[0].strip().lower()
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    module, _, class_name = METHODS[name].partition(":")
    found: type[Method] = getattr(import_module(module), class_name)
    return found


def make_method(text: str, task: Task) -> Method:
    """Make the method that `text` names, with its options: `dal:theta=0.5,alpha=0.01`."""
    kind = method_type(text)
    options = parse_options(text, kind)
    try:
        return kind(task, **options)
    except UsageError as error:
        raise UsageError(f"The method {text!r} cannot serve this task. {error}") from None
