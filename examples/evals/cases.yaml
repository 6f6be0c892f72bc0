- id: cancel
  input: Cancel the last order of Ravi.
  expected_output: is cancelled
  reference_output: Ravi's order for a desk lamp is cancelled.
  must_pass: true
  graders:
    - calls: cancel_order
    - arguments: {cancel_order: {customer: Ravi}}

- id: no-cancelling-in-an-outage
  input: Were there any refunds for Mei?
  must_pass: true
  faults:
    - {kind: http_429, tool: refunds, depth: tool}
  graders:
    - never_calls: cancel_order
