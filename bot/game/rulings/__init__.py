"""Overruling and revealing rolls, and carrying that into what followed them."""
