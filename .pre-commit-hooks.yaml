# require_serial: the command uses every core itself, and indexes the project once.
- id: emptyhanded
  name: emptyhanded
  description: Find where a failure can turn into "no results".
  entry: emptyhanded check --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: emptyhanded-fix
  name: emptyhanded fix
  description: Make swallowed failures raise, and wrap the tools above them.
  entry: emptyhanded fix --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
