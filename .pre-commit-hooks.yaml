- id: wellform-check
  name: wellform check
  description: Report security findings in Python files and notebooks. With --fix, repair them.
  entry: wellform check
  language: python
  types_or: [python, jupyter]
  # The command uses every core by itself.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
