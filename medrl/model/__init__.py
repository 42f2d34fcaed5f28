"""The sufficient-encoding regression, its affine family and its explanations."""
