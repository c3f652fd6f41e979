"""The window: its menus, start page and command palette, and how the application starts."""
