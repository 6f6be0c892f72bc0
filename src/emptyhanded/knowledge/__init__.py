"""What the linter, the runtime, the probe and evals all need to know, kept once.

Plain data and look-ups in it. This package imports the standard library only.
"""
