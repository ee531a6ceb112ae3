"""What a target declares about its harness."""
