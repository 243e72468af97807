"""The benchmark, and the loopback stand-in for Discord that the process tests share."""
