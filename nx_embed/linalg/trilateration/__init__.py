"""Places points at their exact distances from earlier ones."""
