"""What is packed into the sandbox. It has the standard library alone."""
