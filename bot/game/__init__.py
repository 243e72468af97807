"""What happens at a table. Each public function is one unit of work on the database thread."""
