"""The parts of the rule for SQL: what becomes of each hole, and how values reach the driver."""
