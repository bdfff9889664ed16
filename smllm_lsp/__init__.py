"""The language server: protocol work on top of smllm_core."""
