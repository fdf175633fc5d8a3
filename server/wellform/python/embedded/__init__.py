"""The languages that strings hold, each read in one place for the analyzers and the repairs."""
