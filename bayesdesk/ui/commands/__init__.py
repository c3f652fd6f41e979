"""What the menus and the toolbar do. Each command takes a `Context`."""
