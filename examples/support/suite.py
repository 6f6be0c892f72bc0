"""The eval. It is red until `emptyhanded fix --unsafe-fixes` has fixed the tools."""

from agent import answer
from cases import cases

from emptyhanded.evals import Suite

suite = Suite("support", agent=answer, cases=cases("reporting"), tools=[*answer.tools.values()])
