"""Where a failure goes, and what is returned: the one analysis that the rules share.

A function is walked once as if all went well (`survey`), which finds the places where something
can fail. Then each failure is followed from there to the function's exits (`follow`). Both walks
track, for every variable, a rough `Value`: empty, falsy, an error, or real data.
"""
