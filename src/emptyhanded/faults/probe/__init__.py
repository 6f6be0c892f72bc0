"""Call a tool while its dependencies fail, and judge what comes back."""
