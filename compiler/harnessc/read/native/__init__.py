"""The files of the other harnesses, read by running their targets' tables backwards."""
