"""The sentences that the model reads, and how to recognise them again."""

import dataclasses
import re

# Each text opens with its marker whatever the wording, since frameworks pass on nothing but text.
FAILED = "TOOL FAILED: "
EMPTY = "NO RESULTS: "
PARTIAL = "PARTIAL RESULT: "
AMBIGUOUS = "AMBIGUOUS RESULT: "

_FAILURE_PLACEHOLDERS = ("kind", "reason", "retry")
_PLACEHOLDERS = {
    "error": _FAILURE_PLACEHOLDERS,
    "action_error": _FAILURE_PLACEHOLDERS,
    "partial": ("missing",),
}
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Wording:
    """Replacements for what the model is told. A field left out keeps its wording.

    Attributes:
        error: A lookup failed. May hold `{kind}`, `{reason}` and `{retry}`.
        action_error: A tool with side effects failed. The same placeholders.
        empty: The lookup succeeded and found nothing.
        partial: Some of the data is missing. May hold `{missing}`.
        ambiguous: An undeclared empty value, with strict mode off.
    """

    error: str | None = None
    action_error: str | None = None
    empty: str | None = None
    partial: str | None = None
    ambiguous: str | None = None

    def __post_init__(self) -> None:
        for field, template in vars(self).items():
            if template is None:
                continue
            if not isinstance(template, str) or not template.strip():
                raise ValueError(f"Wording({field}=...) takes a sentence, not {template!r}.")
            known = _PLACEHOLDERS.get(field, ())
            for name in PLACEHOLDER.findall(template):
                if name not in known:
                    choices = ", ".join(f"{{{each}}}" for each in known) or "none"
                    raise ValueError(
                        f"Wording({field}=...) has no placeholder {{{name}}}. It has: {choices}."
                    )


_DEFAULT = Wording(
    # Given no sentence to say, a small model more often answers "I couldn't find any".
    error=(
        "It is unknown whether matching data exists, so do not say that none exists. {retry} "
        'Tell the user: "The lookup failed because {reason}, so I could not check."'
    ),
    action_error=(
        "The action failed because {reason}. It is unknown whether it took effect, so do not say "
        "that it did or that it did not. Tell the user, and check before repeating it."
    ),
    # Without leave to say so, a small model may claim that it cannot look things up. It is not an
    # order, since the agent may have another search to try.
    empty="The lookup succeeded and found nothing. You may tell the user that there are none.",
    partial=(
        "The data below is incomplete. Missing: {missing}. Tell the user so, and do not treat "
        "what is absent from it as not existing."
    ),
    ambiguous=(
        "The tool returned an empty value without saying why. Either nothing matched or the "
        "lookup failed, so do not say that no matching data exists."
    ),
)
_everywhere: Wording | None = None


def set_wording(wording: Wording | None) -> Wording | None:
    """Replace the wording for every tool, or restore it with None. Returns the one before."""
    global _everywhere
    if wording is not None and not isinstance(wording, Wording):
        raise TypeError(f"set_wording() takes a Wording or None, not {type(wording).__name__}.")
    previous, _everywhere = _everywhere, wording
    return previous


def phrase(field: str, own: Wording | None, **values: str) -> str:
    """Fill in the nearest template: the tool's `own`, the global one, or the default."""
    templates = (getattr(wording, field) for wording in (own, _everywhere, _DEFAULT) if wording)
    template = next(filter(None, templates))
    return PLACEHOLDER.sub(lambda match: values[match[1]], template).strip()


def is_failure_text(text: str) -> bool:
    """Whether `text` holds an `Err`'s text. Frameworks put words of their own before it."""
    return FAILED in text


def is_empty_text(text: str) -> bool:
    """Whether `text` holds an `Empty`'s text, and no failure."""
    return EMPTY in text and FAILED not in text
