"""Other questions, on which to choose a wording. The choice is then judged by suite.py."""

from agent import answer
from cases import cases

from emptyhanded.evals import Suite

suite = Suite("choosing", agent=answer, cases=cases("choosing"), tools=[*answer.tools.values()])
