"""Following a view's values into Jinja and Django templates.

`jinja.py` and `django.py` parse a template into the statements of `nodes.py`, whose expressions
are Python's. `pages.py` puts a template together with those that it extends and includes, and
keeps the outputs that can do harm. `rendering.py` runs those with the interpreter.
"""
