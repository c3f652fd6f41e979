"""What happens between a press of the mouse and its release. Each gesture can be cancelled without a trace."""
