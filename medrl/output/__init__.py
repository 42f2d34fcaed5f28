"""Every file medrl writes goes through here: whole or not at all, and never over somebody's work."""
