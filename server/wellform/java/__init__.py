"""Java: cleaning rules, and adapters for the compiler and for SpotBugs."""
