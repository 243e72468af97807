"""What a ruleset is made of. Pure: no Discord, no SQL, no clock."""
