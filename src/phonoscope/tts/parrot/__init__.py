"""The Parrot-style back end."""
