"""From the card to scores."""
