schema_version: 1
cases:
  - id: yaml-healthy
    input: Any orders for Ada?
    expected_output: Ada has order 4711.
    reference_output: Ada has order 4711.
    must_pass: true
    graders:
      - exact
      - {contains: [Ada, 4711], case_sensitive: true}
      - {calls: [orders], only: true}
    metadata: {owner: support}
  - id: yaml-outage
    input: Any orders for Ada?
    faults:
      - {kind: db_error, tool: orders, once: true}
