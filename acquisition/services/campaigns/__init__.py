"""Setting campaigns up, handing out their items, and checking and judging the answers."""
