"""Builds the installers. It needs only Python and micromamba, which fetches the other tools."""
