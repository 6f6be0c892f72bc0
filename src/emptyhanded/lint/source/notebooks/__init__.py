"""Jupyter notebooks, read as one module made of their code cells."""
