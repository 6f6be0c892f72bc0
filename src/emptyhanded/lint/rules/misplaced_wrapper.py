"""EH204"""

from collections.abc import Iterator

from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.syntax import keyword


def check(subject: Subject) -> Iterator[Report]:
    if subject.wrapper is None or subject.tool is None:
        return
    call, wanted = subject.wrapper.decorator, subject.wanted_delivery
    framework = subject.tool.framework_name or "the framework"
    if subject.is_wrapper_above_framework:
        harm = f"{framework} registers `{subject.name}` unwrapped"
        yield Report(call, f"The wrapper is outermost, so {harm}; put it next to the `def`")
    elif subject.is_wrapper_beneath_retry:
        harm = f"a failure of `{subject.name}` is not retried, or is cached as a result"
        yield Report(call, f"The wrapper is beneath a retry or a cache, so {harm}; put it above")
    elif wanted and not keyword(call, "deliver"):
        harm = f"{framework} gets a result object from `{subject.name}`, and may garble it"
        yield Report(call, f'Without `deliver`, {harm}; pass `deliver="{wanted}"`')
    elif subject.has_wrong_delivery:
        harm = f"`{subject.name}` is delivered for another framework than {framework}"
        yield Report(call, f'{harm}, which may end the run; pass `deliver="{wanted}"`')
