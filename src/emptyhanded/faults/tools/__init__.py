"""Find tools in modules, servers and agents, and call each as its framework does."""
