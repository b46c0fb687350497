"""The game Explode!, in which overfilled cells burst and take their neighbours."""
