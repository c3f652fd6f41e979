"""What a user asks for, from start to end. The window, the command line and Python all call these."""
