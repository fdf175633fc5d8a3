"""Python as a target language: each folder imports only those listed before it.

`facts`, `syntax`, `files`, `semantics`, then `cursor` and `analyzers`, then `repairs`.
"""
