"""Pairing a read of stored data that gets to a sink with a request that writes that store."""
