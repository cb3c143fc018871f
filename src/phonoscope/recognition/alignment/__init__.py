"""Times for what is known to be said: phones, or words in ordinary spelling."""
