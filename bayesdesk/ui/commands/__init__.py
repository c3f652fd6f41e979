"""What the menus and the toolbar do. Each command takes the window that it acts on."""
