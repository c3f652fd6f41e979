"""What the readers and writers of several network formats share."""
