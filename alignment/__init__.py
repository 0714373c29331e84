"""Scripts: inducing, storing, reviewing and exporting them."""
