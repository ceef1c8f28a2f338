"""Users' plugins: the hooks that they may define, and loading them."""
