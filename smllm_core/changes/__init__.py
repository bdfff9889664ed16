"""What a change to a machine means: for saved instances and hosts, for its guarantees, and for the agent."""
