"""The languages that programs write in strings: shell, SQL, HTML, URLs and paths.

`text.py` says what a value can be. Each language reads the constant text around the value and
gives its `Context`. The value is harmless if nothing that it can be leaves that context.
"""
