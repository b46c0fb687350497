"""Pictures of a search's tree. `choosing` makes the one that suits a player."""
