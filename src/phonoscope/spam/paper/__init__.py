"""What only the published method needs: its closed-form fit, and its heads."""
