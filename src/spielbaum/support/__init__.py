"""Plain helpers that every layer may use: errors, options, units, files and statistics."""
