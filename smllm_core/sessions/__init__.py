"""What `fire` needs: stored sessions and real commands."""
