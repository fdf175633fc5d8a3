"""The place where a suggestion goes: its prompt, its constraint and its cleaning."""
