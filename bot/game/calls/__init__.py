"""What happens after a call is made, and other ways to start one."""
