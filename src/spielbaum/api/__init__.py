"""The library's calls. They check their arguments and call the layers."""
