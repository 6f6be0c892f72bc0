from emptyhanded.lint.catalogue import Rule

# There is no `check`: the engine reports this whenever an `UncheckedError` stops it.
RULE = Rule(
    code="EH001",
    name="unchecked-file",
    summary="A file could not be read, parsed or analysed.",
    scope="file",
)
