"""The benchmarks of whole tasks: text and codes, explanations, and models in service."""
