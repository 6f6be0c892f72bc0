"""Where a failure goes, and what is returned: the one analysis that the rules share.

`NormalPass` walks a function as if all went well, and finds where something can fail. `FailurePass`
then follows each failure from there to the function's exits. Both track a rough `Value` for every
variable: empty, falsy, an error, or real data.
"""
