"""The step function, the agent's text, previews, path search and the command runner."""
