"""The parts of the rules for commands: lists of arguments, quoting, and values as options."""
