"""Sites to archive and judges of the copy, all on loopback. Shared by the tests and the benchmarks."""
