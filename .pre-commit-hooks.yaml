- id: wellform-check
  name: wellform check
  description: Report security findings in Python files and notebooks. With --fix, repair them.
  entry: wellform check
  language: python
  # pre-commit installs the repository's root, so this swaps its dependencies for the light ones.
  additional_dependencies: [--no-deps, --requirement=light/requirements.txt]
  types_or: [python, jupyter, html, jinja]
  # The command uses every core by itself.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
