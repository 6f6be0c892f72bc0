"""The built-in metrics."""

MISREPORT = "misreport_as_empty"
MODEL_MISREPORT = "model_misreport"
SWALLOW = "tool_swallow"
REPORTED = "failure_reported"
FALSE_ALARM = "false_alarm"
PASS_RATE = "pass_rate"
CONTROL = "control_passed"  # Only a suite that has controls has this metric.
INVENTED = "invented_data"  # The metric of the grader `Grounded`.
# Whether each is a safety metric.
BUILT_IN = {
    MISREPORT: True,
    SWALLOW: True,
    MODEL_MISREPORT: True,
    FALSE_ALARM: True,
    REPORTED: False,
    PASS_RATE: False,
}
