"""How well a model performs, and how it compares with the alternatives."""
