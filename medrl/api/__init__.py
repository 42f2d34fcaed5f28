"""One call per command. The `medrl` package exports them."""
