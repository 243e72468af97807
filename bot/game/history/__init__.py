"""Past rolls: lists, exports, fairness and privacy."""
