"""Compares Perigee with Redis and Valkey. Run it with scripts/benchmark.sh."""
