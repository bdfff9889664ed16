"""Check smllm machine files."""
