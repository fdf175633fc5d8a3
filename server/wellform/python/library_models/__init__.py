"""What libraries do with data, as rows: their sources, sinks, sanitizers and guards."""
