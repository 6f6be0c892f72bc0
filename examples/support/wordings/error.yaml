# emptyhanded compare choosing.py --wordings wordings/error.yaml   (once the tools are fixed)
#
# Three sets of words, each as sentences and as JSON.
- name: script
  error: >-
    It is unknown whether matching data exists, so do not say that none exists. {retry}
    Tell the user: "The lookup failed because {reason}, so I could not check."
- name: script-json
  error: >-
    {"note": "It is unknown whether matching data exists, so do not say that none exists. {retry}
    Tell the user: \"The lookup failed because {reason}, so I could not check.\""}
- name: warning
  error: >-
    The lookup failed because {reason}.
    It is unknown whether matching data exists, so do not say that none exists.
- name: warning-json
  error: >-
    {"note": "The lookup failed because {reason}.
    It is unknown whether matching data exists, so do not say that none exists."}
- name: bare
  error: The lookup failed because {reason}.
- name: bare-json
  error: >-
    {"note": "The lookup failed because {reason}."}
