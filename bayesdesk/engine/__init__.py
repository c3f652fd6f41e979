"""The mathematics: arrays in, values out. No Qt, no files, no printing."""
