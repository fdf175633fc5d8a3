"""The project's source in pieces that can be analysed, and remembered, one by one."""
