"""Work that runs on other threads, so that the window goes on answering."""
